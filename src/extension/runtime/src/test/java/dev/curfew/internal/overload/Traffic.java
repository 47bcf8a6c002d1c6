package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;

/** One kind of request in a {@link Simulation}. Times are in milliseconds. */
final class Traffic {
    final String operation;
    final double perSecond;
    final double budgetMs;
    final ToDoubleFunction<Random> statementMs;
    Criticality criticality = Criticality.NORMAL;
    Claim.Kind kind = Claim.Kind.REQUEST;
    double fromMs;
    double toMs = Double.POSITIVE_INFINITY;
    int statements = 1;
    boolean writes;
    IntFunction<String> callers = number -> null;

    Traffic(String operation, double perSecond, double budgetMs, ToDoubleFunction<Random> statementMs) {
        this.operation = operation;
        this.perSecond = perSecond;
        this.budgetMs = budgetMs;
        this.statementMs = statementMs;
    }

    /** Within a tenth of it. */
    static ToDoubleFunction<Random> about(double millis) {
        return random -> millis * (0.9 + 0.2 * random.nextDouble());
    }

    static ToDoubleFunction<Random> exponential(double millis) {
        return random -> millis * random.nextExponential();
    }

    /** One in twenty takes that many times as long. */
    static ToDoubleFunction<Random> longTailed(double usualMs, double times) {
        return random -> about(usualMs).applyAsDouble(random) * (random.nextInt(20) == 0 ? times : 1);
    }

    Traffic as(Criticality rank) {
        criticality = rank;
        return this;
    }

    Traffic ofJobs() {
        kind = Claim.Kind.JOB;
        return this;
    }

    Traffic between(double from, double to) {
        fromMs = from;
        toMs = to;
        return this;
    }

    /** Each statement takes a connection of its own. If it writes, the request has begun after the first. */
    Traffic of(int count, boolean write) {
        statements = count;
        writes = write;
        return this;
    }

    Traffic from(IntFunction<String> names) {
        callers = names;
        return this;
    }
}
