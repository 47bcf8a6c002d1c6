package dev.curfew.internal.idempotent;

import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.MessageBodyWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.core.ServerSerialisers;
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyWriter;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;
import org.jspecify.annotations.Nullable;

/** Has the writer that Quarkus would choose write an entity to a stream of ours. */
final class Writers {
    private Writers() {}

    @SuppressWarnings("unchecked") // Quarkus has found each writer for the entity's class.
    static void write(ResteasyReactiveRequestContext rest, Response response, Object entity, OutputStream out)
            throws IOException {
        if (rest.getResponseContentType() == null) {
            rest.setResponseContentType(negotiate(rest, entity));
            response.getHeaders()
                    .putSingle(
                            HttpHeaders.CONTENT_TYPE,
                            rest.getResponseContentType().toString());
        }
        MediaType type = rest.getResponseMediaType();
        Type generic = rest.hasGenericReturnType()
                ? rest.getGenericReturnType()
                : rest.getTarget().getReturnType();
        for (MessageBodyWriter<?> found :
                rest.getDeployment().getSerialisers().findWriters(null, entity.getClass(), type, RuntimeType.SERVER)) {
            var writer = (MessageBodyWriter<Object>) found;
            var server = writer instanceof ServerMessageBodyWriter<Object> own ? own : null;
            if (server != null
                    ? !server.isWriteable(
                            entity.getClass(), generic, rest.getTarget().getLazyMethod(), type)
                    : !writer.isWriteable(entity.getClass(), generic, rest.getAllAnnotations(), type)) {
                continue;
            }
            if (server != null && isJacksons(writer.getClass())) {
                server.writeResponse(entity, generic, writingTo(rest, out));
            } else {
                writer.writeTo(
                        entity, entity.getClass(), generic, rest.getAllAnnotations(), type, response.getHeaders(), out);
            }
            return;
        }
        throw new IllegalStateException("Nothing writes " + entity.getClass().getName() + " as " + type);
    }

    /** Only their {@code writeResponse} obeys {@code @SecureField} and {@code @JsonView}. That of others goes straight to the socket. */
    private static boolean isJacksons(@Nullable Class<?> writer) {
        return writer != null && (writer.getSimpleName().contains("Jackson") || isJacksons(writer.getSuperclass()));
    }

    private static MediaType negotiate(ResteasyReactiveRequestContext rest, Object entity) {
        ServerSerialisers serialisers = rest.getDeployment().getSerialisers();
        String accept = rest.serverRequest().getRequestHeader(HttpHeaders.ACCEPT);
        MediaType chosen = null;
        if (rest.getTarget().getProduces() != null) {
            chosen = rest.getTarget().getProduces().negotiateProduces(accept).getKey();
        } else if (accept != null && !accept.equals(MediaType.WILDCARD)) {
            chosen = serialisers
                    .findBestMatchingServerWriter(null, entity.getClass(), rest.serverRequest())
                    .getSelectedMediaType();
        }
        return chosen != null
                ? chosen
                : serialisers
                        .findWriterNoMediaType(rest, entity, serialisers, RuntimeType.SERVER)
                        .getMediaType();
    }

    private static ServerRequestContext writingTo(ServerRequestContext rest, OutputStream out) {
        return (ServerRequestContext) Proxy.newProxyInstance(
                ServerRequestContext.class.getClassLoader(),
                new Class<?>[] {ServerRequestContext.class},
                (proxy, method, arguments) ->
                        method.getName().equals("getOrCreateOutputStream") ? out : method.invoke(rest, arguments));
    }
}
