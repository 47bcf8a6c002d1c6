package dev.curfew.internal.idempotent;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import org.jboss.resteasy.reactive.ResteasyReactiveClientProblem;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.AsyncExceptionMapperContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveAsyncExceptionMapper;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveExceptionMapper;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;
import org.jspecify.annotations.Nullable;

/** Asks the application's exception mappers as Quarkus would, but gets the response in place of its being sent. */
final class Mappers {
    private Mappers() {}

    /** Yields null if nothing maps the failure. */
    @SuppressWarnings("unchecked") // Quarkus has chosen the mapper for the exception that it gives with it.
    static Uni<@Nullable Response> map(ResteasyReactiveRequestContext rest, Throwable failure) {
        Response own =
                failure instanceof WebApplicationException web && !(failure instanceof ResteasyReactiveClientProblem)
                        ? web.getResponse()
                        : null;
        var found = own != null && own.hasEntity()
                ? null
                : rest.getDeployment()
                        .getExceptionMapper()
                        .getExceptionMapper((Class<Throwable>) failure.getClass(), rest, failure);
        if (found == null) {
            return Uni.createFrom().item(own);
        }
        var mapper = (ExceptionMapper<Throwable>) found.getValue();
        if (mapper instanceof ResteasyReactiveAsyncExceptionMapper<Throwable> async) {
            return Uni.createFrom().emitter(out -> async.asyncResponse(found.getKey(), new Later(rest, out)));
        }
        return Uni.createFrom()
                .item(() -> mapper instanceof ResteasyReactiveExceptionMapper<Throwable> quarkus
                        ? quarkus.toResponse(found.getKey(), rest)
                        : mapper.toResponse(found.getKey()));
    }

    private static final class Later implements AsyncExceptionMapperContext {
        private final ServerRequestContext rest;
        private final UniEmitter<? super Response> out;

        Later(ServerRequestContext rest, UniEmitter<? super Response> out) {
            this.rest = rest;
            this.out = out;
        }

        @Override
        public ServerRequestContext serverRequestContext() {
            return rest;
        }

        @Override
        public void suspend() {}

        @Override
        public void resume() {}

        @Override
        public void setResponse(Response response) {
            out.complete(response);
        }
    }
}
