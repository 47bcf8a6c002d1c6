package dev.curfew.internal.idempotent;

import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.Subclass;
import java.util.List;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/** The handlers of one {@code @Idempotent} method. It travels with the method, so its fields are public. */
public final class KeyedEndpoint implements HandlerChainCustomizer {
    public boolean required;
    public boolean anonymous;

    @Override
    public List<ServerRestHandler> handlers(
            Phase phase, ResourceClass resource, @Nullable ServerResourceMethod method) {
        return switch (phase) {
            case AFTER_MATCH -> List.of(rest -> KeyedRequest.matched(rest, this));
            case BEFORE_METHOD_INVOKE -> List.of(KeyedEndpoint::requireBean);
            case AFTER_RESPONSE_CREATED -> List.of(KeyedRequest::send);
            default -> List.of();
        };
    }

    /** A sub-resource that was made with {@code new} has no interceptors, and would run unprotected. */
    private static void requireBean(ResteasyReactiveRequestContext rest) {
        Object resource = rest.getEndpointInstance();
        if (!(resource instanceof Subclass || resource instanceof ClientProxy)) {
            throw Attempt.notAtomic("The resource " + resource.getClass().getName() + " was not made by CDI.");
        }
    }
}
