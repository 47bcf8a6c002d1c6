package dev.curfew.internal.http;

import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.internal.scope.StopToken;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import org.jboss.resteasy.reactive.RestMulti;

/** Ends an endpoint's stream with its request. */
final class StreamResults {
    private StreamResults() {}

    /** A {@code RestMulti} stays one, since Quarkus asks it for the status and headers. */
    static <T> Flow.Publisher<T> bound(HttpScope scope, Flow.Publisher<T> stream, Runnable release) {
        Multi<T> bound = (stream instanceof Multi<T> multi
                        ? multi
                        : Multi.createFrom().publisher(stream))
                .onSubscription()
                .invoke(subscription -> scope.lifecycle().budget().listen(reason -> {
                    StopToken.reportFailure(scope.lifecycle().budget());
                    subscription.cancel();
                    scope.lifecycle().methodEnded();
                    scope.lifecycle().when(Lifecycle.Due.RECLAIM, release);
                }))
                .filter(item -> scope.claim());
        if (stream instanceof RestMulti.SyncRestMulti<T> rest) {
            var copy = RestMulti.fromMultiData(bound)
                    .withDemand(rest.getDemand())
                    .encodeAsJsonArray(rest.encodeAsJsonArray());
            rest.getHeaders().forEach((name, values) -> values.forEach(value -> copy.header(name, value)));
            return (rest.getStatus() == null ? copy : copy.status(rest.getStatus())).build();
        }
        if (!(stream instanceof RestMulti<T> rest)) {
            return bound;
        }
        return new RestMulti<T>() {
            @Override
            public Integer getStatus() {
                return rest.getStatus();
            }

            @Override
            public Map<String, List<String>> getHeaders() {
                return rest.getHeaders();
            }

            @Override
            public void subscribe(MultiSubscriber<? super T> subscriber) {
                bound.subscribe().withSubscriber(subscriber);
            }
        };
    }
}
