package dev.curfew.internal.idempotent;

import org.jspecify.annotations.Nullable;

/** A bug in the application's use of a key. It says nothing of the request, so no mapper may turn it into a stored refusal. */
final class Misuse extends RuntimeException {
    Misuse(String reason) {
        super(reason);
    }

    Misuse(String reason, Throwable cause) {
        super(reason, cause);
    }

    static boolean caused(@Nullable Throwable failure) {
        return failure != null && (failure instanceof Misuse || caused(failure.getCause()));
    }
}
