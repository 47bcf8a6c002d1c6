package dev.curfew.samples.load;

import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import org.jboss.resteasy.reactive.ClientWebApplicationException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Passes the next service's status up, so that the first caller can tell a refusal from a failure. */
public class Refusals {
    @ServerExceptionMapper
    public Response passUp(ClientWebApplicationException failure) {
        return Response.status(failure.getResponse().getStatus())
                .type(MediaType.APPLICATION_JSON)
                .entity(Map.of("reason", "next-service"))
                .build();
    }
}
