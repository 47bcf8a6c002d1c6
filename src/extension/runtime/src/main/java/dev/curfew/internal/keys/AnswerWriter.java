package dev.curfew.internal.keys;

import dev.curfew.idempotency.Answer;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.LazyResponse;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.serialization.FixedEntityWriter;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.providers.serialisers.ServerStringMessageBodyHandler;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/**
 * Lets an endpoint return an {@link Answer}, which is then sent exactly as it was stored. As a response
 * filter, it would slow down every other endpoint.
 */
public final class AnswerWriter implements HandlerChainCustomizer {
    private static final ServerStringMessageBodyHandler TEXT = new ServerStringMessageBodyHandler();

    @Override
    public List<ServerRestHandler> handlers(
            Phase phase, ResourceClass resource, @Nullable ServerResourceMethod method) {
        return phase == Phase.AFTER_RESPONSE_CREATED ? List.of(AnswerWriter::unwrap) : List.of();
    }

    private static void unwrap(ResteasyReactiveRequestContext rest) {
        if (rest.getResponseEntity() instanceof Answer answer) {
            LazyResponse given = rest.getResponse();
            Response.ResponseBuilder response =
                    given.isCreated() || !given.isPredetermined() ? Response.fromResponse(given.get()) : Response.ok();
            response.status(answer.status())
                    .entity(answer.body())
                    .type(answer.status() >= 400 ? Problem.MEDIA_TYPE : MediaType.APPLICATION_JSON + ";charset=UTF-8");
            if (answer.location() != null) {
                response.header("Location", null).header("Location", answer.location());
            }
            if (answer.replayed()) {
                response.header(Headers.REPLAYED, "true");
            }
            rest.setResponse(new LazyResponse.Existing(response.build()));
            rest.setEntityWriter(
                    new FixedEntityWriter(TEXT, rest.getDeployment().getSerialisers()));
        }
    }
}
