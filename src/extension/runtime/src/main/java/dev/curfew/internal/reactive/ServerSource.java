package dev.curfew.internal.reactive;

import io.vertx.core.Future;
import io.vertx.pgclient.PgConnectOptions;
import java.util.List;
import java.util.function.Supplier;

/** A bean of this type, such as the policy's, says where the default datasource is, in place of Quarkus's own URLs. */
public interface ServerSource {
    /**
     * Is called once, before the pool opens a connection.
     *
     * @return the options for each new connection, which are tried in order until one works
     */
    Supplier<Future<List<PgConnectOptions>>> servers(PgConnectOptions given);
}
