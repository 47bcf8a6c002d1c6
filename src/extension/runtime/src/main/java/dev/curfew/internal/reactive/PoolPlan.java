package dev.curfew.postgres;

import io.vertx.core.Future;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.PoolOptions;
import java.util.List;
import java.util.function.Supplier;

/**
 * How a datasource is to be reached.
 *
 * @param servers yields the options for each new connection. They are tried in order until one works
 * @param keptOpen whether all connections are opened at once and kept, lead only to a server that accepts writes, and
 *     work behind any pooler. Otherwise they are opened on demand, as a stock pool's are
 */
public record PoolPlan(
        String name, PoolOptions options, Supplier<Future<List<PgConnectOptions>>> servers, boolean keptOpen) {
    /** The client's own copy leaves one setting out. */
    static PgConnectOptions copy(PgConnectOptions options) {
        return new PgConnectOptions(options).setUseLayer7Proxy(options.getUseLayer7Proxy());
    }
}
