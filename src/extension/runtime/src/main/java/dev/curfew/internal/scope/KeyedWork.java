package dev.curfew.internal.scope;

import io.vertx.core.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/** One try of an {@code @Idempotent} method, as the clients see it. */
public interface KeyedWork {
    /**
     * The key for a call, which is the same in every try. Throws if an earlier call to this target had another body.
     *
     * @param body null if it streams, and so cannot be compared
     */
    String keyFor(String downstream, String method, String target, @Nullable Buffer body);

    /** Why a write on this connection of the default reactive pool would not commit with the key. Null if it would. */
    @Nullable
    RuntimeException reasonToRefuse(Object connection);

    /** Call it as a JDBC connection is taken. Yields, once for each transaction, what tells a duplicate that it is open. */
    default @Nullable String markTransaction() {
        return null;
    }
}
