package dev.curfew.idempotency;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import jakarta.validation.constraints.NotBlank;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Tells callers what became of their own keys. */
@Path("/outcomes")
public class OutcomeResource {
    private final Keys keys;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Outcome(
            String state,
            @Nullable Integer status,

            @JsonRawValue @Schema(implementation = Object.class) @Nullable
            String body) {}

    OutcomeResource(Keys keys) {
        this.keys = keys;
    }

    @GET
    @Operation(operationId = "get-outcome", summary = "What became of a request with this key")
    public Uni<Outcome> get(@QueryParam("operation") @NotBlank String operation, @QueryParam("key") String key) {
        return keys.find(Key.id(Scope.current().caller(), operation, Key.parse("key", key)))
                .map(found -> found.orElseThrow(() -> Problem.notFound("No request with this key has committed.")))
                .map(answer -> answer.isFinished()
                        ? new Outcome("completed", answer.status(), answer.body())
                        : new Outcome("in-progress", null, null));
    }
}
