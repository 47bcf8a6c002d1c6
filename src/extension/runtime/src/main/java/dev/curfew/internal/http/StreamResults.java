package dev.curfew.inbound;

import dev.curfew.deadline.Lifecycle;
import dev.curfew.deadline.StopToken;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import org.jboss.resteasy.reactive.RestMulti;

/** Ends an endpoint's stream with its request. */
final class Streams {
    private Streams() {}

    /** A {@code RestMulti} stays one, since Quarkus asks it for the status and headers. */
    static <T> Flow.Publisher<T> bound(Exchange exchange, Flow.Publisher<T> stream, Runnable release) {
        Multi<T> bound = (stream instanceof Multi<T> multi
                        ? multi
                        : Multi.createFrom().publisher(stream))
                .onSubscription()
                .invoke(subscription -> exchange.lifecycle().budget().listen(reason -> {
                    StopToken.reportFailure(exchange.lifecycle().budget());
                    subscription.cancel();
                    exchange.lifecycle().methodEnded();
                    exchange.lifecycle().when(Lifecycle.Due.RECLAIM, release);
                }))
                .filter(item -> exchange.claim());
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
