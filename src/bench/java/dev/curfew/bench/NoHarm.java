package dev.curfew.bench;

import dev.curfew.bench.OpenLoop.Traffic;
import dev.curfew.bench.Setup.Criticality;
import java.util.List;
import java.util.stream.Stream;

/** Work that first-come order serves in time, and work that must go on beside an overload. */
final class NoHarm implements Section {
    private static final int POOL = 10;
    private static final int SMALL_POOL = 2;
    private static final String COLD = "cold-hibernate-reactive";
    private static final String RANDOM = "random";

    private interface Trial {
        void run(String row, Stage stage, Resource resource, Report report);
    }

    private record Scenario(String name, int pool, Trial trial) {
        String row(Resource resource) {
            return name + "-" + resource.label();
        }
    }

    /** Those with the same pool share their processes. */
    private static final List<Scenario> SCENARIOS = List.of(
            new Scenario("long-tail", POOL, NoHarm::longTail),
            new Scenario("burst", POOL, NoHarm::burst),
            new Scenario("pauses", POOL, NoHarm::pauses),
            new Scenario("many-waiters", POOL, NoHarm::manyWaiters),
            new Scenario("slow-neighbour", POOL, NoHarm::slowNeighbour),
            new Scenario("slow-first-query", SMALL_POOL, NoHarm::slowFirstQuery),
            new Scenario("small-pool", SMALL_POOL, NoHarm::smallPool),
            new Scenario("jobs", SMALL_POOL, NoHarm::jobs));

    @Override
    public String name() {
        return "no-harm";
    }

    @Override
    public List<String> rows() {
        return Stream.concat(
                        SCENARIOS.stream()
                                .flatMap(scenario ->
                                        Resource.CONNECTIONS.stream().map(scenario::row)),
                        Stream.of(COLD, RANDOM))
                .toList();
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        try (Stage stage = Stage.of(rig)) {
            for (int pool : List.of(POOL, SMALL_POOL)) {
                runAll(pool, stage, chosen, report);
            }
            if (chosen.contains(COLD)) {
                coldStart(stage, report);
            }
        }
        if (chosen.contains(RANDOM)) {
            RandomMixes.run(rig, report);
        }
    }

    private static void runAll(int pool, Stage stage, List<String> chosen, Report report) {
        boolean started = false;
        for (Resource resource : Resource.CONNECTIONS) {
            List<Scenario> scenarios = SCENARIOS.stream()
                    .filter(scenario -> scenario.pool() == pool && chosen.contains(scenario.row(resource)))
                    .toList();
            if (scenarios.isEmpty()) {
                continue;
            }
            if (!started) {
                stage.start(pool == SMALL_POOL ? withJobs() : Setup.pools(pool));
                started = true;
            }
            stage.warm(resource, pool);
            for (Scenario scenario : scenarios) {
                stage.awaitAnswer(resource.work("fourth", 0));
                scenario.trial().run("no-harm/" + scenario.row(resource), stage, resource, report);
            }
        }
    }

    private static Setup withJobs() {
        Setup setup = Setup.pools(SMALL_POOL).with("load.jobs-every", "1s");
        for (Resource resource : Resource.CONNECTIONS) {
            setup = setup.with("curfew.operations.jobs-" + resource.label() + ".p99", "300ms")
                    .rank(resource.operation("fourth"), Criticality.CRITICAL)
                    .rank(resource.operation("third"), Criticality.CRITICAL);
        }
        return setup;
    }

    private static void allServed(String row, Stage stage, Report report, Traffic... traffic) {
        Outcome.judge(row, stage.offer(traffic), List.of(traffic), 100, report);
    }

    /** So many requests within 10 ms. */
    private static Traffic atOnce(Workload workload, int count, int at, int deadline) {
        return new Traffic(workload, count * 100, at, at + 10, deadline);
    }

    private static void slowFirstQuery(String row, Stage stage, Resource resource, Report report) {
        allServed(
                row,
                stage,
                report,
                atOnce(resource.work("second", 1_500), 1, 0, 5_000),
                atOnce(resource.work("second", 30), 40, 1_700, 5_000));
    }

    private static void coldStart(Stage stage, Report report) {
        stage.start(Setup.of("reactive").size(Resource.REACTIVE, POOL));
        var reads = new Workload("read", 1, 200, "", n -> Request.get(n, "/panache/sleep?seconds=0.03"));
        allServed("no-harm/" + COLD, stage, report, new Traffic(reads, 50, 0, 4_000, 5_000));
    }

    /** One statement in 20 is long, and together they use 80% of the pool. */
    private static void longTail(String row, Stage stage, Resource resource, Report report) {
        allServed(
                row,
                stage,
                report,
                new Traffic(resource.work("first", 40), 19 * 2.9, 0, 6_000, 4_000),
                new Traffic(resource.work("first", 2_000), 2.9, 0, 6_000, 4_000));
    }

    /** 1.8 s of the whole pool's work, on top of 70% use. */
    private static void burst(String row, Stage stage, Resource resource, Report report) {
        allServed(
                row,
                stage,
                report,
                new Traffic(resource.work("first", 100), 70, 0, 4_500, 4_000),
                atOnce(resource.work("first", 100), 180, 1_000, 4_000));
    }

    /** The safety margin leaves the hasty caller one millisecond. */
    private static void pauses(String row, Stage stage, Resource resource, Report report) {
        var others = new Traffic(resource.work("first", 10), 100, 0, 4_000, 1_000);
        try (var pauses = Pauses.of(stage.fronts(), 20, 300)) {
            Outcome.judge(
                    row,
                    stage.offer(others, new Traffic(resource.work("third", 0), 100, 0, 4_000, 51)),
                    List.of(others),
                    100,
                    report);
        }
    }

    /** The first statements hold every connection until all the others wait. */
    private static void manyWaiters(String row, Stage stage, Resource resource, Report report) {
        allServed(
                row,
                stage,
                report,
                atOnce(resource.work("third", 2_500), POOL, 0, 120_000),
                new Traffic(resource.work("first", 10), 1_500, 200, 2_200, 120_000));
    }

    /** The slow operation alone would need one and a half pools. */
    private static void slowNeighbour(String row, Stage stage, Resource resource, Report report) {
        var healthy = new Traffic(resource.work("first", 25), 50, 0, 5_000, 1_000);
        Outcome.judge(
                row,
                stage.offer(healthy, new Traffic(resource.work("third", 500), 30, 0, 5_000, 2_000)),
                List.of(healthy),
                99,
                report);
    }

    private static void smallPool(String row, Stage stage, Resource resource, Report report) {
        allServed(row, stage, report, new Traffic(resource.work("first", 50), 30, 0, 5_000, 1_000));
    }

    /** Two critical operations offer one and a half times what the pool can do. The job is due every second. */
    private static void jobs(String row, Stage stage, Resource resource, Report report) {
        int due = 5;
        double length = (due + 1) * 1_000;
        long full = System.currentTimeMillis() + 1_000;
        List<Outcome> outcomes = stage.offer(
                new Traffic(resource.work("fourth", 25), 60, 0, length, 500),
                new Traffic(resource.work("third", 25), 60, 0, length, 500));
        outcomes.forEach(outcome -> outcome.show(row));
        long ran = jobRuns(outcomes.get(0), resource, full, due);
        report.target(
                row,
                (due - 1) + " of a job's " + due + " runs get a connection",
                (double) ran,
                Outcome.beside(outcomes, outcome -> "" + jobRuns(outcome, resource, full, due)),
                ran >= due - 1);
    }

    private static long jobRuns(Outcome outcome, Resource resource, long fromMillis, int seconds) {
        return outcome.server()
                .database()
                .number(
                        "SELECT count(*) FROM job_runs WHERE job = ? AND extract(epoch FROM at) - ? BETWEEN 0 AND ?",
                        resource.label(),
                        fromMillis / 1e3,
                        seconds);
    }
}
