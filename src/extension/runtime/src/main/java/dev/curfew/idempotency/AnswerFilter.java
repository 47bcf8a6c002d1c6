package dev.curfew.idempotency;

import dev.curfew.deadline.Headers;
import dev.curfew.problem.Problem;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.MediaType;

/** Internal: lets an endpoint return an {@link Answer}, which is then sent exactly as it was stored. */
public class AnswerFilter implements ContainerResponseFilter {
    private static final MediaType PROBLEM = MediaType.valueOf(Problem.MEDIA_TYPE);

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        if (response.getEntity() instanceof Answer answer) {
            response.setStatus(answer.status());
            response.setEntity(answer.body(), null, answer.status() >= 400 ? PROBLEM : MediaType.APPLICATION_JSON_TYPE);
            if (answer.location() != null) {
                response.getHeaders().putSingle("Location", answer.location());
            }
            if (answer.replayed()) {
                response.getHeaders().putSingle(Headers.REPLAYED, "true");
            }
        }
    }
}
