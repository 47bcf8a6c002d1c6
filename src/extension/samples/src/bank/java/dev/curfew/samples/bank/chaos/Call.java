package dev.curfew.samples.bank.chaos;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * One request, and how its caller behaves.
 *
 * @param accounts the payer, and then the payees
 * @param moment when an impatient caller gives up, as a share of the time that the endpoint usually takes
 */
record Call(
        String reference,
        Endpoint endpoint,
        String tenant,
        List<Integer> accounts,
        long amount,
        boolean http2,
        Temper temper,
        double moment) {
    enum Endpoint {
        TRANSFER,
        PAYROLL,
        STATEMENT,
        VALUATION,
        RATE,
        CONNECTION,
        LAST_CONNECTION
    }

    enum Temper {
        PATIENT,
        SETS_A_BUDGET,
        HANGS_UP
    }

    private static final List<Endpoint> MIX = List.of(
            Endpoint.TRANSFER,
            Endpoint.TRANSFER,
            Endpoint.TRANSFER,
            Endpoint.PAYROLL,
            Endpoint.STATEMENT,
            Endpoint.VALUATION,
            Endpoint.RATE,
            Endpoint.RATE,
            Endpoint.CONNECTION);

    static Call draw(Random random, String reference, boolean mayStop) {
        Endpoint endpoint = MIX.get(random.nextInt(MIX.size()));
        String tenant = Schema.TENANTS.get(random.nextInt(Schema.TENANTS.size()));
        List<Integer> accounts = random.ints(1, Schema.ACCOUNTS + 1)
                .distinct()
                .limit(endpoint == Endpoint.PAYROLL ? 4 : 2)
                .boxed()
                .toList();
        Temper temper = Temper.values()[random.nextInt(Temper.values().length)];
        return new Call(
                reference,
                endpoint,
                tenant,
                accounts,
                random.nextInt(1, 1000),
                random.nextBoolean(),
                mayStop ? temper : Temper.PATIENT,
                random.nextDouble(1.1));
    }

    static Call probe(Endpoint endpoint) {
        return new Call("probe", endpoint, "", List.of(), 0, false, Temper.PATIENT, 0);
    }

    boolean hasTenant() {
        return endpoint != Endpoint.CONNECTION && endpoint != Endpoint.LAST_CONNECTION;
    }

    boolean writes() {
        return endpoint == Endpoint.TRANSFER || endpoint == Endpoint.PAYROLL;
    }

    String path() {
        String base = "/tenants/" + tenant;
        return switch (endpoint) {
            case TRANSFER -> base + "/transfers";
            case PAYROLL -> base + "/payrolls";
            case STATEMENT -> base + "/statement";
            case VALUATION -> base + "/valuation?account=" + accounts.get(0);
            case RATE -> base + "/rate";
            case CONNECTION -> "/connection";
            case LAST_CONNECTION -> "/connection/last";
        };
    }

    String body() {
        return "{\"reference\":\"%s\",\"from\":%s,\"to\":%s,\"amount\":%s}"
                .formatted(reference, accounts.get(0), accounts.subList(1, accounts.size()), amount);
    }

    /** The whole ledger of this payment, each row as {@code account:amount}, in the order of the accounts. */
    String entries() {
        return accounts.stream()
                .sorted()
                .map(account ->
                        account + ":" + (account.equals(accounts.get(0)) ? -amount * (accounts.size() - 1) : amount))
                .collect(Collectors.joining(" "));
    }
}
