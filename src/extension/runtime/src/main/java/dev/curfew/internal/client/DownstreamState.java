package dev.curfew.outbound;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.FailureLog;
import dev.curfew.telemetry.Meters;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** What a process knows of one downstream, whichever client calls it: its retry budget, its breaker and its meters. */
final class Peer {
    final String name;
    final DownstreamSettings.Named settings;
    final RetryPolicy policy;
    final RetryBudget retries = new RetryBudget(System::nanoTime);
    final Links links = new Links();
    final Breaker breaker;
    final FailureLog log;
    private final Map<Breaker.Health, Runnable> attempts = new EnumMap<>(Breaker.Health.class);

    Peer(String name, DownstreamSettings.Named settings, long marginMs, Meters meters, FailureLog log) {
        this.name = name;
        this.settings = settings;
        this.log = log;
        breaker = new Breaker(name);
        policy = new RetryPolicy(
                settings.attemptTimeout().toMillis(),
                marginMs,
                settings.maxAttempts(),
                settings.baseDelay().toMillis(),
                settings.maxDelay().toMillis());
        for (Breaker.Health health : Breaker.Health.values()) {
            attempts.put(
                    health,
                    meters.counter(
                            "curfew.downstream.attempts",
                            "downstream",
                            name,
                            "result",
                            health.name().toLowerCase(Locale.ROOT)));
        }
        meters.gauge("curfew.downstream.retry.budget", retries::available, "downstream", name);
        meters.gauge("curfew.downstream.breaker.state", breaker::level, "downstream", name);
    }

    void report(Breaker.Period admitted, Breaker.Health health, long begunNanos, boolean timedOut) {
        requireNonNull(attempts.get(health)).run();
        breaker.report(admitted, health, begunNanos, timedOut);
    }
}
