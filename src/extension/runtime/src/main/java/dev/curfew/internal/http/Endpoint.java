package dev.curfew.inbound;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Operation;

/** One JAX-RS method. Two may share an operation. */
record Endpoint(Declaration declared, OperationMeters meters, PathShape path, boolean on) {
    Operation operation() {
        return meters.operation();
    }

    /** Existing code may write in two steps, so a caller can stop a write only once the team has given it a limit. */
    boolean hasDeadline(long offerMs) {
        return !declared.noDeadline
                && (operation().hasLimit() || (offerMs != Budget.NONE && isRead(declared.httpMethod)));
    }

    boolean mayServe(String method, String requestPath) {
        boolean sameMethod = declared.httpMethod.equals(method) || (isRead(method) && isRead(declared.httpMethod));
        return sameMethod && path.matches(requestPath);
    }

    static boolean isRead(String method) {
        return method.equals("GET") || method.equals("HEAD");
    }
}
