package dev.curfew.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** One closed-loop measurement: right answers a second, their latency, and the count of all other results. */
record Round(double rate, double p50Millis, double p99Millis, long wrong) {
    /** The median of each figure, and the sum of what went wrong. */
    static Round of(List<Round> rounds) {
        return new Round(
                median(rounds, Round::rate),
                median(rounds, Round::p50Millis),
                median(rounds, Round::p99Millis),
                rounds.stream().mapToLong(Round::wrong).sum());
    }

    static <T> double median(List<T> values, ToDoubleFunction<T> figure) {
        return percentile(50, values, figure);
    }

    /** Interpolates between neighbours. Not a number if there are no values. */
    static <T> double percentile(double percent, List<T> values, ToDoubleFunction<T> figure) {
        double[] sorted = values.stream().mapToDouble(figure).sorted().toArray();
        double rank = (sorted.length - 1) * percent / 100;
        int below = (int) rank;
        return sorted.length == 0
                ? Double.NaN
                : sorted[below] + (rank - below) * (sorted[(int) Math.ceil(rank)] - sorted[below]);
    }
}
