package dev.curfew.internal.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.function.DoubleConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Makes meters in the application's registry. */
final class MicrometerMeters extends Meters {
    private final MeterRegistry registry;

    MicrometerMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public Runnable counter(String name, String... tags) {
        return registry.counter(name, tags)::increment;
    }

    @Override
    public DoubleConsumer sum(String name, String... tags) {
        return registry.counter(name, tags)::increment;
    }

    @Override
    public LongConsumer timer(String name, Buckets buckets, String... tags) {
        LongStream millis = buckets == Buckets.COARSE
                ? LongStream.of(1, 5, 20, 50, 100, 250, 500, 1000, 2000, 5000)
                : LongStream.of(
                        1, 2, 5, 10, 20, 35, 50, 75, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2000, 3000, 5000,
                        10_000);
        Timer timer = Timer.builder(name)
                .tags(tags)
                .serviceLevelObjectives(millis.mapToObj(Duration::ofMillis).toArray(Duration[]::new))
                .register(registry);
        return nanos -> timer.record(nanos, NANOSECONDS);
    }

    @Override
    public void gauge(String name, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).tags(tags).register(registry);
    }
}
