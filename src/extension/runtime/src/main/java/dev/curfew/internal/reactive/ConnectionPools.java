package dev.curfew.postgres;

import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Operations;
import dev.curfew.telemetry.Meters;
import io.quarkus.arc.Arc;
import io.quarkus.credentials.CredentialsProvider;
import io.quarkus.credentials.runtime.CredentialsProviderFinder;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/** Internal: makes the pools of the application's PostgreSQL datasources, and closes them. */
@Singleton
public final class ConnectionPools {
    private final Map<String, ConnectionPool> byName = new ConcurrentHashMap<>();
    private final Vertx vertx;
    private final Operations operations;
    private final Meters meters;
    private final Config config;
    private final FailureLog log;

    ConnectionPools(Vertx vertx, Operations operations, Meters meters, Config config, FailureLog log) {
        this.log = log;
        this.vertx = vertx;
        this.operations = operations;
        this.meters = meters;
        this.config = config;
    }

    /** For a {@link PgPoolCreator} of the application's own, whose datasource is otherwise left alone. */
    public Pool create(PoolPlan plan) {
        var pool = new ConnectionPool(
                vertx, DataSourceUtil.isDefault(plan.name()) ? "default" : plan.name(), plan, operations, meters, log);
        byName.put(plan.name(), pool);
        pool.connector.openWhatIsNeeded();
        return StockPool.of(vertx, pool, plan.options());
    }

    static Object creator(String datasource) {
        return (PgPoolCreator)
                input -> Arc.container().instance(ConnectionPools.class).get().createLikeStock(datasource, input);
    }

    /** As Quarkus would reach the datasource: its URLs in turn, each time with the current credentials. */
    Pool createLikeStock(String name, PgPoolCreator.Input input) {
        String prefix = DataSourceUtil.dataSourcePropertyKey(name, "");
        if (input.poolOptions().isShared()) {
            Logger.getLogger(ConnectionPools.class)
                    .warn(prefix + "reactive.shared has no effect: each datasource has connections of its own");
        }
        var turns = new AtomicInteger();
        List<PgConnectOptions> urls = input.pgConnectOptionsList();
        return create(new PoolPlan(
                name,
                input.poolOptions(),
                () -> withCredentials(name, List.of(urls.get(Math.floorMod(turns.getAndIncrement(), urls.size())))),
                false));
    }

    /** Quarkus asks a credentials provider only once on behalf of a pool that it does not make itself. */
    public Future<List<PgConnectOptions>> withCredentials(String datasource, List<PgConnectOptions> servers) {
        var name = config.getOptionalValue(
                DataSourceUtil.dataSourcePropertyKey(datasource, "credentials-provider"), String.class);
        if (name.isEmpty()) {
            return Future.succeededFuture(servers);
        }
        var bean = config.getOptionalValue(
                DataSourceUtil.dataSourcePropertyKey(datasource, "credentials-provider-name"), String.class);
        return UniHelper.toFuture(
                        CredentialsProviderFinder.find(bean.orElse(null)).getCredentialsAsync(name.get()))
                .map(login -> servers.stream()
                        .map(options -> PoolPlan.copy(options)
                                .setUser(login.getOrDefault(CredentialsProvider.USER_PROPERTY_NAME, options.getUser()))
                                .setPassword(login.getOrDefault(
                                        CredentialsProvider.PASSWORD_PROPERTY_NAME, options.getPassword())))
                        .toList());
    }

    /** Complete once the default datasource has had a connection. */
    public Future<Void> reached() {
        return ofDefault().connector.reached();
    }

    ConnectionPool ofDefault() {
        if (!byName.containsKey(DataSourceUtil.DEFAULT_DATASOURCE_NAME)) {
            Arc.container().select(Pool.class).get().size(); // Makes Quarkus call the creator.
        }
        ConnectionPool pool = byName.get(DataSourceUtil.DEFAULT_DATASOURCE_NAME);
        if (pool == null) {
            throw new ConfigurationException(
                    "Database cannot work with a pool that the application's own PgPoolCreator has made.");
        }
        return pool;
    }

    /** After the application's own observers, and while the event loops still run. */
    void stop(@Observes @Priority(Integer.MAX_VALUE) ShutdownEvent shutdown) {
        Future.join(byName.values().stream().map(ConnectionPool::close).toList())
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }
}
