package dev.curfew.samples.ordinary;

import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** The service's own page for a wrong URL. */
public class NotFound {
    @ServerExceptionMapper
    public Response page(NotFoundException missing) {
        return Response.status(404)
                .entity("No such shelf.")
                .type(MediaType.TEXT_PLAIN)
                .build();
    }
}
