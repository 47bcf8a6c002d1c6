package dev.curfew.internal.client;

import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Downstream;
import dev.curfew.outbound.Reply;
import io.smallrye.mutiny.Uni;

/** A downstream that is called over connections of our own. */
final class HttpDownstream implements Downstream {
    final DownstreamState peer;
    final HttpTransport route;
    private final CallSettings settings;

    HttpDownstream(DownstreamState peer, CallSettings settings, HttpTransport route) {
        this.settings = settings;
        this.peer = peer;
        this.route = route;
    }

    @Override
    public Uni<Reply> send(Call call) {
        return StoppableTask.uni(() -> {
            HttpCall own = HttpCall.of(call);
            return new RetryingCall(
                    peer, settings, route, settings.derivesKeys() ? own.withDerivedKey(peer.name) : own);
        });
    }

    @Override
    public boolean isAvailable() {
        return peer.breaker.level() == 0;
    }
}
