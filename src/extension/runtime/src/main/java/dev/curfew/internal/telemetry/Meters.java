package dev.curfew.internal.telemetry;

import java.util.function.DoubleConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Makes meters that measure nothing. Tags are names and values in turn. */
public class Meters {
    /** Histogram bounds in milliseconds. */
    public enum Buckets {
        /** Close enough together to read a p99 from. */
        FINE,
        COARSE
    }

    public Runnable counter(String name, String... tags) {
        return () -> {};
    }

    public DoubleConsumer sum(String name, String... tags) {
        return amount -> {};
    }

    /** The timer takes nanoseconds. */
    public LongConsumer timer(String name, Buckets buckets, String... tags) {
        return nanos -> {};
    }

    public void gauge(String name, Supplier<Number> value, String... tags) {}
}
