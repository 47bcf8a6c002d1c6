package dev.curfew.idempotency;

import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Internal: tells callers what became of their own keys. */
@Path("/outcomes")
public class OutcomeResource {
    private final Keys keys;

    OutcomeResource(Keys keys) {
        this.keys = keys;
    }

    @GET
    @Operation(operationId = "get-outcome", summary = "What became of a request with this key")
    @APIResponse(responseCode = "200", description = "`state`: `in-progress`, or `completed` with `status` and `body`")
    public Uni<Answer> get(
            @QueryParam("operation") @Nullable String operation, @QueryParam("key") @Nullable String key) {
        if (operation == null || operation.isBlank()) {
            throw Problem.invalid("operation must not be blank.");
        }
        return keys.find(Key.id(Scope.current().caller(), operation, Key.parse("key", key)))
                .map(found -> found.orElseThrow(() -> Problem.notFound("No request with this key has committed.")))
                .map(answer -> answer.isFinished()
                        ? "{\"state\":\"completed\",\"status\":" + answer.status() + ",\"body\":" + answer.body() + "}"
                        : "{\"state\":\"in-progress\"}")
                .map(outcome -> new Answer(200, outcome, null, false));
    }
}
