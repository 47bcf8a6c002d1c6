package dev.curfew.internal.reactive;

import dev.curfew.internal.config.DatabaseConfig;
import io.vertx.core.Future;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.PoolOptions;
import java.util.List;
import java.util.function.Supplier;

/**
 * How a datasource is to be reached. {@link DatabaseConfig} explains the last three.
 *
 * @param servers yields the options for each new connection. They are tried in order until one works
 */
record PoolPlan(
        PoolOptions options,
        Supplier<Future<List<PgConnectOptions>>> servers,
        boolean keepOpen,
        boolean primaryOnly,
        boolean cacheBehindPooler) {
    /** The client's own copy leaves one setting out. */
    static PgConnectOptions copy(PgConnectOptions options) {
        return new PgConnectOptions(options).setUseLayer7Proxy(options.getUseLayer7Proxy());
    }
}
