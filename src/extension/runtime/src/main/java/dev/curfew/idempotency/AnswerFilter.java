package dev.curfew.idempotency;

import dev.curfew.problem.Problem;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Lets an endpoint return an {@link Answer}, which is then sent exactly as it was stored. */
class AnswerFilter {
    private static final MediaType PROBLEM = MediaType.valueOf(Problem.MEDIA_TYPE);

    @ServerResponseFilter
    void unwrap(ContainerResponseContext response) {
        if (response.getEntity() instanceof Answer answer) {
            response.setStatus(answer.status());
            response.setEntity(answer.body(), null, answer.status() >= 400 ? PROBLEM : MediaType.APPLICATION_JSON_TYPE);
            if (answer.location() != null) {
                response.getHeaders().putSingle("Location", answer.location());
            }
            if (answer.replayed()) {
                response.getHeaders().putSingle("Idempotent-Replayed", "true");
            }
        }
    }
}
