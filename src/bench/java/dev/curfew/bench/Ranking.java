package dev.curfew.bench;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.bench.Setup.Criticality;
import java.util.List;
import java.util.Set;

/** Checkouts under overload: the critical ones succeed, and one that has committed is not refused. */
final class Ranking implements Section {
    private static final int BUDGET = 2_000;
    /** Each of a checkout's two transactions, in milliseconds. */
    private static final int STEP = 50;

    private static final int SEARCH = 400;
    private static final int CHAIN_POOL = 4;
    private static final int POOL = 6;
    private static final List<String> SCENARIOS = List.of("chain", "begun", "ranked");

    @Override
    public String name() {
        return "criticality";
    }

    @Override
    public List<String> rows() {
        return SCENARIOS.stream()
                .flatMap(scenario -> Resource.CONNECTIONS.stream().map(resource -> scenario + "-" + resource.label()))
                .toList();
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        double length = rig.options.seconds(6) * 1_000;
        try (Stage stage = Stage.of(rig)) {
            for (Resource resource : Resource.CONNECTIONS) {
                if (chosen.contains("chain-" + resource.label())) {
                    chain(stage, resource, length, report);
                }
                if (chosen.contains("begun-" + resource.label())) {
                    begun(stage, resource, length, report);
                }
                if (chosen.contains("ranked-" + resource.label())) {
                    ranked(stage, resource, length, report);
                }
            }
        }
    }

    /** The last service's pool runs out, and only the header tells that service what matters. */
    private static void chain(Stage stage, Resource resource, double length, Report report) {
        Setup plain = Setup.pools(CHAIN_POOL);
        stage.start(
                plain.rank(resource.operation("checkout"), Criticality.CRITICAL)
                        .rank(resource.operation("search"), Criticality.SHEDDABLE),
                plain.trustingCallers(),
                plain.trustingCallers());
        stage.warm(resource.search(2, 0), 30);
        Traffic checkouts = checkouts(stage, resource, 0.5 * CHAIN_POOL, length);
        List<Outcome> outcomes = stage.offerInTurn(
                checkouts, new Traffic(resource.search(2, SEARCH), 10 * CHAIN_POOL * 1e3 / SEARCH, 0, length, BUDGET));
        String row = "criticality/chain-" + resource.label();
        Outcome.judge(row, outcomes, List.of(checkouts), 99, report);
        judgeBegun(row, outcomes, checkouts, report);
    }

    /** Checkouts of no special class need twice the pool. */
    private static void begun(Stage stage, Resource resource, double length, Report report) {
        stage.start(Setup.pools(POOL));
        Traffic checkouts = checkouts(stage, resource, 2 * POOL, length);
        List<Outcome> outcomes = stage.offer(checkouts);
        String row = "criticality/begun-" + resource.label();
        outcomes.forEach(outcome -> outcome.show(row));
        judgeBegun(row, outcomes, checkouts, report);
    }

    /** Critical checkouts need half of the pool, and searches and reports of no special class twice the pool each. */
    private static void ranked(Stage stage, Resource resource, double length, Report report) {
        stage.start(Setup.pools(POOL).rank(resource.operation("checkout"), Criticality.CRITICAL));
        Traffic checkouts = checkouts(stage, resource, 0.5 * POOL, length);
        List<Outcome> outcomes = stage.offer(
                checkouts,
                new Traffic(resource.search(0, 200), 2 * POOL * 1e3 / 200, 0, length, BUDGET),
                new Traffic(resource.work("first", 800), 2 * POOL * 1e3 / 800, 0, length, BUDGET));
        String row = "criticality/ranked-" + resource.label();
        Outcome.judge(row, outcomes, List.of(checkouts), 99, report);
        judgeBegun(row, outcomes, checkouts, report);
    }

    /** Warms checkouts up, and returns as many as keep so many connections busy. */
    private static Traffic checkouts(Stage stage, Resource resource, double connections, double length) {
        stage.warm(resource.checkout(STEP), 15);
        stage.fronts().forEach(server -> server.database().execute("DELETE FROM checkouts"));
        return new Traffic(resource.checkout(STEP), connections * 1e3 / (2 * STEP), 0, length, BUDGET);
    }

    private static void judgeBegun(String row, List<Outcome> outcomes, Traffic checkouts, Report report) {
        for (Outcome outcome : outcomes) {
            List<Call> begun = begun(outcome, checkouts);
            Report.progress(
                    "%s, %s: after a first commit %s",
                    row, outcome.server().name(), OpenLoop.statuses(begun, call -> true));
        }
        List<Call> begun = begun(outcomes.get(0), checkouts);
        long refused = begun.stream().filter(call -> !call.reason().isEmpty()).count();
        long failed = begun.stream().filter(call -> !call.good()).count();
        report.target(
                row,
                "none refused after its first commit",
                (double) refused,
                "%d of %d, and %d failed otherwise".formatted(refused, begun.size(), failed - refused),
                refused == 0 && !begun.isEmpty());
    }

    /** The checkouts whose first transaction is in the first service's database. */
    private static List<Call> begun(Outcome outcome, Traffic checkouts) {
        Set<String> ids =
                Set.copyOf(outcome.server().database().column("SELECT id FROM checkouts WHERE step = 'begun'"));
        return outcome.calls().stream()
                .filter(call -> call.isOf(checkouts) && ids.contains("" + call.number()))
                .toList();
    }
}
