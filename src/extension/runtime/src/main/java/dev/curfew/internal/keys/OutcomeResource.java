package dev.curfew.internal.keys;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.curfew.idempotency.Answer;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.Json;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Tells callers what became of their own keys. */
@Path("/outcomes")
public class OutcomeResource {
    private static final ObjectReader JSON =
            new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final KeyClient keys;

    OutcomeResource(KeyClient keys) {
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
        AbstractScope request = AbstractScope.current().root();
        return request.signIn()
                .chain(() -> keys.find(
                        RequestKey.id(request.tenant(), request.caller(), operation, RequestKey.parse("key", key))))
                .map(found -> found.orElseThrow(() -> Problem.notFound("No request with this key has committed.")))
                .map(answer -> answer.isFinished()
                        ? "{\"state\":\"completed\",\"status\":" + answer.status() + ",\"body\":"
                                + asJson(answer.body()) + "}"
                        : "{\"state\":\"in-progress\"}")
                .map(outcome -> new Answer(200, outcome, null, false));
    }

    /** A body that is not JSON becomes a string, and an empty one null. */
    private static String asJson(String body) {
        try {
            return JSON.readTree(body).isMissingNode() ? "null" : body;
        } catch (JsonProcessingException notJson) {
            return Json.encode(body);
        }
    }
}
