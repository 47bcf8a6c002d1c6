package dev.curfew.internal.http;

import java.util.HashMap;
import java.util.Map;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;

/** What the build knows of one JAX-RS method. It travels with the method, so it has the accessors of a bean. */
public final class EndpointMetadata implements HandlerChainCustomizer {
    public String operation = "";

    public String httpMethod = "";

    /** The JAX-RS template of its whole path. */
    public String path = "{any:.*}";

    public boolean noDeadline;
    public boolean idempotent;

    /** The members of its {@code @Deadline}. */
    public Map<String, String> annotated = new HashMap<>();

    /** Whether it has Quarkus's {@code @Cancellable(false)}. */
    public boolean outlastsHangUp;

    /** The members of Quarkus's {@code @EndpointDisabled}. The setting's name is empty if the class has none. */
    public String disabledBy = "";

    public String disabledAt = "";
    public boolean disabledByDefault;

    boolean isDisabled() {
        String value = disabledBy.isEmpty()
                ? null
                : ConfigProvider.getConfig().getConfigValue(disabledBy).getValue();
        return value == null ? disabledByDefault : value.equals(disabledAt);
    }
}
