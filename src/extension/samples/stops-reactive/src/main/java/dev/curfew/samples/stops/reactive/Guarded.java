package dev.curfew.samples.stops.reactive;

import io.smallrye.faulttolerance.api.CircuitBreakerName;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.faulttolerance.CircuitBreaker;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestMulti;

/** Calls to the partner under Fault Tolerance. The settings replace the exception lists of the "configured" ones. */
@ApplicationScoped
public class Guarded {
    @Inject
    Journal journal;

    @RestClient
    Partner partner;

    @Retry(maxRetries = 3, jitter = 0)
    public Uni<String> writeWithRetry(String id) {
        return partner.write(id);
    }

    @Retry(maxRetries = 3, jitter = 0)
    public Uni<String> withRetry(String id) {
        journal.add(id, "attempt");
        return partner.read(id);
    }

    @Retry(maxRetries = 3, jitter = 0)
    public Uni<String> withConfiguredRetry(String id) {
        journal.add(id, "attempt");
        return partner.read(id);
    }

    @CircuitBreaker(requestVolumeThreshold = 3, failureRatio = 1, delay = 90_000)
    @CircuitBreakerName("plain")
    public Uni<String> withBreaker(String id) {
        return partner.read(id);
    }

    @CircuitBreaker(requestVolumeThreshold = 3, failureRatio = 1, delay = 90_000)
    @CircuitBreakerName("configured")
    public Uni<String> withConfiguredBreaker(String id) {
        return partner.read(id);
    }

    @CircuitBreaker(requestVolumeThreshold = 3, failureRatio = 1, delay = 1000)
    @CircuitBreakerName("probing")
    public Uni<String> withProbingBreaker(String id) {
        return partner.read(id);
    }

    @Fallback(fallbackMethod = "fallback")
    public Uni<String> withFallback(String id) {
        return partner.read(id);
    }

    @Fallback(fallbackMethod = "fallback")
    @Retry(maxRetries = 3, jitter = 0)
    @CircuitBreaker
    public Uni<String> withEveryGuard(String id) {
        return partner.read(id);
    }

    Uni<String> fallback(String id) {
        return Uni.createFrom().item("fallback");
    }

    @CircuitBreaker
    public RestMulti<String> stream() {
        return RestMulti.fromMultiData(Multi.createFrom().items("a", "b"))
                .status(202)
                .header("X-Stream", "guarded")
                .build();
    }
}
