package dev.curfew.internal.client;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.config.DownstreamConfig;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.telemetry.Meters;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** What a process knows of one downstream, whichever client calls it: its retry budget, its breaker and its meters. */
final class DownstreamState {
    final String name;
    final DownstreamConfig.Named settings;
    final RetryPolicy policy;
    final RetryBudget retries = new RetryBudget(System::nanoTime);
    final ConnectionRotation connections = new ConnectionRotation(System::nanoTime);
    final CircuitBreaker breaker;
    final FailureLog log;
    private final Map<CircuitBreaker.Health, Runnable> attempts = new EnumMap<>(CircuitBreaker.Health.class);

    DownstreamState(String name, DownstreamConfig.Named settings, CallTime callTime, Meters meters, FailureLog log) {
        this.name = name;
        this.settings = settings;
        this.log = log;
        breaker = new CircuitBreaker(name, System::nanoTime);
        policy = new RetryPolicy(
                settings.attemptTimeout().toMillis(),
                callTime,
                settings.maxAttempts(),
                settings.baseDelay().toMillis(),
                settings.maxDelay().toMillis());
        for (CircuitBreaker.Health health : CircuitBreaker.Health.values()) {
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

    void report(CircuitBreaker.Period admitted, CircuitBreaker.Health health, long begunNanos, boolean timedOut) {
        requireNonNull(attempts.get(health)).run();
        breaker.report(admitted, health, begunNanos, timedOut);
    }
}
