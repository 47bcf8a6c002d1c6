package dev.curfew.internal.http;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Operation;
import dev.curfew.internal.telemetry.OperationMeters;

/** One JAX-RS method or reactive route. Two may share an operation. */
record Endpoint(EndpointMetadata declared, Operation operation, OperationMeters meters, PathTemplate path) {

    boolean hasDeadline(long offerMs) {
        return operation.isEnforced() && hasDeadlineIfEnforced(offerMs);
    }

    /** Existing code may write in two steps, so a caller can stop a write only once it has a limit or a key. */
    boolean hasDeadlineIfEnforced(long offerMs) {
        return !declared.noDeadline
                && (operation.enforcedLimitMs() != Budget.NONE || (offerMs != Budget.NONE && obeysCaller()));
    }

    /** Whether it refuses a timeout that is spent or malformed. */
    boolean readsHeader() {
        return operation.isEnforced() && !declared.noDeadline;
    }

    private boolean obeysCaller() {
        return isRead(declared.httpMethod) || declared.idempotent || Checkpoints.areWatched();
    }

    boolean mayServe(String method, String requestPath) {
        boolean sameMethod = declared.httpMethod.equals(method) || (isRead(method) && isRead(declared.httpMethod));
        return sameMethod && path.matches(requestPath);
    }

    static boolean isRead(String method) {
        return method.equals("GET") || method.equals("HEAD");
    }
}
