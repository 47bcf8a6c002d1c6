package dev.curfew.outbound;

import io.smallrye.faulttolerance.api.CircuitBreakerState;
import io.smallrye.faulttolerance.api.TypedGuard;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Fails calls fast while a downstream is down. SmallRye's breaker counts whatever it wraps as a success or a failure,
 * so it wraps no attempt: it is told afterwards about those that count, and its state decides who may pass.
 */
final class Breaker {
    private static final Logger LOG = Logger.getLogger(Breaker.class);

    private static final RuntimeException FAILED = new IllegalStateException("An attempt failed.");

    enum Health {
        SUCCESS,
        FAILURE,
        NEUTRAL
    }

    /** One stretch in one state. An attempt reports to the stretch that admitted it, so a late one changes nothing. */
    static final class Period {
        private final CircuitBreakerState state;
        private boolean probing;

        private Period(CircuitBreakerState state) {
            this.state = state;
        }
    }

    private final TypedGuard<Boolean> guard;
    private volatile Period period = new Period(CircuitBreakerState.CLOSED);

    /** Opens when 14 of the last 16 attempts failed, which 30% of random failures next to never does. */
    Breaker(String name) {
        guard = TypedGuard.create(Boolean.class)
                .withDescription(name)
                .withCircuitBreaker()
                .requestVolumeThreshold(16)
                .failureRatio(14.0 / 16)
                .delay(1, ChronoUnit.SECONDS)
                .successThreshold(1)
                .onStateChange(state -> {
                    if (state == CircuitBreakerState.CLOSED || period.state == CircuitBreakerState.CLOSED) {
                        LOG.warnf("The circuit breaker for %s is now %s", name, state);
                    }
                    period = new Period(state);
                })
                .done()
                .build();
    }

    /** Null if the attempt may not be made. Otherwise it must be reported, however it ends. */
    synchronized @Nullable Period admit() {
        Period now = period;
        if (now.state == CircuitBreakerState.OPEN || now.probing) {
            return null;
        }
        now.probing = now.state == CircuitBreakerState.HALF_OPEN;
        return now;
    }

    synchronized void report(Period admitted, Health health) {
        admitted.probing = false;
        if (health == Health.NEUTRAL || !admitted.equals(period)) {
            return;
        }
        try {
            guard.get(() -> {
                if (health == Health.FAILURE) {
                    throw FAILED;
                }
                return true;
            });
        } catch (RuntimeException counted) {
            // Throwing is the only way to tell the guard about a failure.
        }
    }

    boolean isOpen() {
        return period.state == CircuitBreakerState.OPEN;
    }

    /** 0 closed, 1 half-open, 2 open. */
    int level() {
        return switch (period.state) {
            case CLOSED -> 0;
            case HALF_OPEN -> 1;
            case OPEN -> 2;
        };
    }
}
