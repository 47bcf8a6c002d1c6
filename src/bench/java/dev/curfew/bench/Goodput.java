package dev.curfew.bench;

import static dev.curfew.bench.Report.number;

import dev.curfew.bench.OpenLoop.Call;
import dev.curfew.bench.OpenLoop.Traffic;
import java.util.ArrayList;
import java.util.List;

/** Answers in time when a pool is offered more than it can do. The chosen loads follow each other without a break. */
final class Goodput implements Section {
    private static final List<Double> LOADS = List.of(1.5, 2.0, 5.0, 10.0);

    /** The work and the budget are in milliseconds. */
    private record Shape(Resource resource, int size, int work, int budget) {
        double capacity() {
            return 1e3 * size / work;
        }

        String row(double load) {
            return resource.label() + "-" + Surge.label(load) + "x";
        }
    }

    /** Only the answers from {@code counted} to the end of the traffic count. */
    private record Step(double load, Traffic traffic, double counted) {}

    private static final List<Shape> SHAPES = List.of(
            new Shape(Resource.REACTIVE, 4, 100, 1_000),
            new Shape(Resource.JDBC, 4, 100, 1_000),
            new Shape(Resource.WORKERS, 10, 500, 2_000),
            new Shape(Resource.CLIENT, 10, 500, 2_000));

    @Override
    public String name() {
        return "goodput";
    }

    @Override
    public List<String> rows() {
        return SHAPES.stream().flatMap(shape -> LOADS.stream().map(shape::row)).toList();
    }

    @Override
    public boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    public void run(Rig rig, List<String> chosen, Report report) {
        try (Stage stage = Stage.of(rig)) {
            for (Shape shape : SHAPES) {
                List<Double> loads = LOADS.stream()
                        .filter(load -> chosen.contains(shape.row(load)))
                        .toList();
                if (!loads.isEmpty()) {
                    stage.start(Setup.load().size(shape.resource(), shape.size()));
                    stage.warm(shape.resource(), shape.size());
                    List<Step> steps = steps(shape, loads, rig.options.seconds(4) * 1_000);
                    List<Outcome> outcomes =
                            stage.offer(steps.stream().map(Step::traffic).toArray(Traffic[]::new));
                    steps.forEach(step -> judge(shape, step, outcomes, report));
                }
            }
        }
    }

    /** A ramp lasts until a first-come queue would be a budget long, and until the load before it has had its answers. */
    private static List<Step> steps(Shape shape, List<Double> loads, double window) {
        List<Step> steps = new ArrayList<>();
        double from = 0;
        for (double load : loads) {
            double counted = from + shape.budget() / Math.min(1, load - 1);
            Workload work = shape.resource().work("first", shape.work());
            steps.add(new Step(
                    load, new Traffic(work, load * shape.capacity(), from, counted + window, shape.budget()), counted));
            from = counted + window;
        }
        return steps;
    }

    private static void judge(Shape shape, Step step, List<Outcome> outcomes, Report report) {
        String row = "goodput/" + shape.row(step.load());
        outcomes.forEach(outcome -> Report.progress(
                "%s, %s: %.0f%% of capacity, %s",
                row,
                outcome.server().name(),
                goodput(shape, step, outcome),
                OpenLoop.statuses(outcome.calls(), call -> call.isOf(step.traffic()))));
        double ours = goodput(shape, step, outcomes.get(0));
        report.target(
                row,
                "90% of capacity",
                ours,
                Outcome.beside(outcomes, outcome -> number(goodput(shape, step, outcome), 0, "%")),
                ours >= 90);
    }

    private static double goodput(Shape shape, Step step, Outcome outcome) {
        double end = step.traffic().to();
        long good = outcome.calls().stream()
                .filter(Call::good)
                .mapToDouble(call -> call.due() + call.took())
                .filter(answered -> answered >= step.counted() && answered < end)
                .count();
        return 100 * good / (shape.capacity() * (end - step.counted()) / 1e3);
    }
}
