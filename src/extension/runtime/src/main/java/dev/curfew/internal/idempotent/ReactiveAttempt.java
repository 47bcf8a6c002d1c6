package dev.curfew.internal.idempotent;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A try in the one transaction of a {@code @WithTransaction} method. */
final class ReactiveAttempt extends Attempt {
    /** Only a failure rolls that transaction back. */
    static final class Undo extends RuntimeException {
        Undo() {
            super(null, null, false, false);
        }
    }

    final KeyedRequest request;

    /** Whether the transaction has begun, and whether the key was then free for the method to run. */
    boolean begun;

    boolean ran;

    @Nullable
    StoredAnswer answer;

    /** The first to write, which is the claim's. */
    private final AtomicReference<@Nullable Object> connection = new AtomicReference<>();

    ReactiveAttempt(KeyedRequest request) {
        super(request.id, request.fingerprint, false);
        this.request = request;
    }

    @Override
    public @Nullable RuntimeException reasonToRefuse(Object used) {
        connection.compareAndSet(null, used);
        return used.equals(connection.get())
                ? null
                : notAtomic("The method has sent a write on a second connection, as the plain Pool does.");
    }
}
