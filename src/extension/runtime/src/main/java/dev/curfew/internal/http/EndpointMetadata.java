package dev.curfew.inbound;

import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;

/** What the build knows of one JAX-RS method. It travels with the method, so it has the accessors of a bean. */
public final class Declaration implements HandlerChainCustomizer {
    public String operation = "";
    public String className = "";
    public String httpMethod = "";

    /** The JAX-RS template of its whole path. */
    public String path = "{any:.*}";

    public boolean noDeadline;

    /** Whether it has Quarkus's {@code @Cancellable(false)}. */
    public boolean outlastsHangUp;
}
