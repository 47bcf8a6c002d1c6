package dev.curfew.samples.bank;

import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.ClientWebApplicationException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** On a starved machine, screening may be refused for load. */
public class Refusals {
    @ServerExceptionMapper
    public Response passUp(ClientWebApplicationException failure) {
        return failure.getResponse().getStatus() == 503
                ? Response.status(503).entity("{\"code\":\"overloaded\"}").build()
                : Response.serverError().build();
    }
}
