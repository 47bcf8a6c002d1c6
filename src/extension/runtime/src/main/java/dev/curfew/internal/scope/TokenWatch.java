package dev.curfew.internal.scope;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Listens to each token that one holder of a connection meets. There can be several, since a request, its clean-up and
 * its exempt work may all use that connection.
 */
public final class TokenWatch {
    private final Function<StopToken, StopToken.Listener> listeners;
    private final List<Watched> watched = new ArrayList<>(1);
    private boolean closed;

    private record Watched(StopToken token, StopToken.Listener listener) {}

    /** @param listeners makes the listener for one token */
    public TokenWatch(Function<StopToken, StopToken.Listener> listeners) {
        this.listeners = listeners;
    }

    /** Has no effect for a token that is watched already, or after {@link #close}. */
    public synchronized void add(@Nullable StopToken token) {
        if (token == null || closed) {
            return;
        }
        for (Watched known : watched) {
            if (known.token().equals(token)) {
                return;
            }
        }
        StopToken.Listener listener = listeners.apply(token);
        watched.add(new Watched(token, listener));
        token.listen(listener);
    }

    public synchronized void close() {
        closed = true;
        watched.forEach(known -> known.token().forget(known.listener()));
    }
}
