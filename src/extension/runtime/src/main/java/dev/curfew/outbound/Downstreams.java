package dev.curfew.outbound;

import java.util.function.Supplier;

/** Hands out the services that are named under {@code curfew.downstream}. Their settings are checked at start. */
public interface Downstreams {
    /** Fails unless {@code curfew.downstream.<name>.url} is set. */
    Downstream named(String name);

    /** For a service whose URL is known only at run time. It is asked for at the first call, unless the setting has one. */
    Downstream named(String name, Supplier<String> url);
}
