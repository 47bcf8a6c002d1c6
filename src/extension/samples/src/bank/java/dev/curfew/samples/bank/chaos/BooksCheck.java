package dev.curfew.samples.bank.chaos;

import dev.curfew.testing.TestDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Compares a bank at rest with what its callers were told. */
final class BooksCheck {
    private final TestDatabase database;
    private final Findings findings;

    BooksCheck(TestDatabase database, Findings findings) {
        this.database = database;
        this.findings = findings;
    }

    /** Takes every write so far. Returns those that had begun, as their attempt shows, and left nothing in the ledger. */
    List<Result> check(List<Result> writes) {
        var undone = new ArrayList<Result>();
        for (String tenant : Schema.TENANTS) {
            checkBalances(tenant);
            Map<String, String> ledger =
                    byReference("string_agg(account || ':' || amount, ' ' ORDER BY account)", tenant + ".entry");
            Map<String, String> attempts = byReference("count(*)", tenant + ".attempt");
            for (Result write : writes) {
                if (write.call().tenant().equals(tenant)) {
                    String entries = ledger.remove(write.call().reference());
                    String tries = attempts.remove(write.call().reference());
                    checkPayment(write, entries, tries);
                    if (tries != null && entries == null) {
                        undone.add(write);
                    }
                }
            }
            Stream.concat(ledger.keySet().stream(), attempts.keySet().stream())
                    .forEach(stray ->
                            findings.add("A tenant has rows that none of its callers sent", stray + " in " + tenant));
        }
        return undone;
    }

    private void checkPayment(Result write, String entries, String tries) {
        if (entries != null && !entries.equals(write.call().entries())) {
            findings.add("A payment is not whole", "[" + entries + "] from " + write);
        }
        if (entries == null && write.status() == 200) {
            findings.add("A confirmed payment is missing", write);
        }
        if (tries == null ? entries != null : !tries.equals("1")) {
            findings.add("A payment's attempt is missing or repeated", tries + " from " + write);
        }
        if (tries != null && write.body().contains("\"not-applied\"")) {
            findings.add("A payment ran, and was called not applied", write);
        }
    }

    private void checkBalances(String tenant) {
        long money = database.number("SELECT sum(balance) FROM " + tenant + ".account");
        if (money != Schema.MONEY) {
            findings.add("Money is not conserved", tenant + " is off by " + (money - Schema.MONEY));
        }
        database.rows("""
                SELECT tenant, id, balance, booked FROM %1$s.account
                LEFT JOIN (SELECT account AS id, sum(amount) AS booked FROM %1$s.entry GROUP BY 1) ledger USING (id)
                WHERE balance <> ? + coalesce(booked, 0)""".formatted(tenant), Schema.OPENING_BALANCE)
                .forEach(account -> findings.add("A balance differs from its ledger", account));
    }

    private Map<String, String> byReference(String aggregate, String table) {
        var values = new HashMap<String, String>();
        database.rows("SELECT reference, " + aggregate + " AS value FROM " + table + " GROUP BY 1")
                .forEach(row -> values.put(
                        row.get("reference").toString(), row.get("value").toString()));
        return values;
    }
}
