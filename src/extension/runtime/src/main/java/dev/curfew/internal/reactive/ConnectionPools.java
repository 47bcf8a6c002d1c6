package dev.curfew.internal.reactive;

import dev.curfew.internal.config.DatabaseConfig;
import dev.curfew.internal.config.LiveSettings;
import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.telemetry.Meters;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.InjectableBean;
import io.quarkus.credentials.CredentialsProvider;
import io.quarkus.credentials.runtime.CredentialsProviderFinder;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.quarkus.reactive.datasource.ReactiveDataSource;
import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.impl.PgPoolImpl;
import io.vertx.sqlclient.Pool;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/** Makes the pools of the application's PostgreSQL datasources, and closes them. */
@Singleton
public final class ConnectionPools {
    private final Map<String, ConnectionPool> byName = new ConcurrentHashMap<>();
    private final Map<String, PoolPlan> plans = new ConcurrentHashMap<>();
    private final boolean off;
    private final Vertx vertx;
    private final DatabaseConfig settings;
    private final Instance<ServerSource> source;
    private final Meters meters;
    private final Config config;
    private final FailureLog log;

    ConnectionPools(
            Vertx vertx,
            DatabaseConfig settings,
            Instance<ServerSource> source,
            Meters meters,
            Config config,
            FailureLog log,
            LiveSettings live) {
        this.off = live.atStart().isOff();
        this.log = log;
        this.vertx = vertx;
        this.settings = settings;
        this.source = source;
        this.meters = meters;
        this.config = config;
    }

    static Object creator(String datasource) {
        return (PgPoolCreator)
                input -> Arc.container().instance(ConnectionPools.class).get().create(datasource, input);
    }

    private Pool create(String name, PgPoolCreator.Input input) {
        if (input.poolOptions().isShared()) {
            Logger.getLogger(ConnectionPools.class)
                    .warn(DataSourceUtil.dataSourcePropertyKey(name, "reactive.shared")
                            + " has no effect: each datasource has connections of its own");
        }
        boolean isDefault = DataSourceUtil.isDefault(name);
        List<PgConnectOptions> urls = input.pgConnectOptionsList();
        boolean hasSource = isDefault && source.isResolvable();
        var servers = hasSource ? source.get().servers(urls.get(0)) : inTurn(name, urls);
        var plan = isDefault
                ? new PoolPlan(
                        input.poolOptions(),
                        servers,
                        settings.keepOpen(),
                        settings.primaryOnly(),
                        settings.cacheBehindPooler())
                : new PoolPlan(input.poolOptions(), servers, false, false, true);
        plans.put(name, plan);
        if (off && !hasSource) { // The stock pool cannot try one server after the other, as a source may need.
            return PgBuilder.pool()
                    .with(plan.options())
                    .connectingTo(() -> servers.get().map(all -> all.get(0)))
                    .using(vertx)
                    .build();
        }
        return StockPool.of(vertx, open(name, plan), plan.options());
    }

    private synchronized ConnectionPool open(String name, PoolPlan plan) {
        ConnectionPool pool = byName.computeIfAbsent(
                name,
                first -> new ConnectionPool(
                        vertx, DataSourceUtil.isDefault(name) ? "default" : name, plan, meters, log));
        pool.connector.openWhatIsNeeded();
        return pool;
    }

    /** As Quarkus would reach the datasource: its URLs in turn, each time with the current credentials. */
    private Supplier<Future<List<PgConnectOptions>>> inTurn(String name, List<PgConnectOptions> urls) {
        var turns = new AtomicInteger();
        return () -> withCredentials(name, List.of(urls.get(Math.floorMod(turns.getAndIncrement(), urls.size()))));
    }

    /** Stops the start if Quarkus has made a PostgreSQL pool without asking the creator that the build has given it. */
    void checkCreated(String name) {
        var found = DataSourceUtil.isDefault(name)
                ? Arc.container().select(Pool.class)
                : Arc.container().select(Pool.class, new ReactiveDataSource.ReactiveDataSourceLiteral(name));
        if (found.isResolvable()
                && found.getHandle().getBean().getKind() == InjectableBean.Kind.SYNTHETIC
                && found.getHandle().getBean().isActive()
                && ClientProxy.unwrap(found.get()) instanceof PgPoolImpl
                && !plans.containsKey(name)) {
            throw new MissingHook("call of a PgPoolCreator for the datasource " + name);
        }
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

    /** If Curfew was off at start, this is a pool beside the stock one, which only {@code Database} and keys use. */
    ConnectionPool ofDefault() {
        if (!plans.containsKey(DataSourceUtil.DEFAULT_DATASOURCE_NAME)) {
            Arc.container().select(Pool.class).get().size(); // Makes Quarkus call the creator.
        }
        PoolPlan plan = plans.get(DataSourceUtil.DEFAULT_DATASOURCE_NAME);
        if (plan == null) {
            throw new ConfigurationException(
                    "Database cannot work with a pool that the application's own PgPoolCreator has made.");
        }
        return open(DataSourceUtil.DEFAULT_DATASOURCE_NAME, plan);
    }

    /** After the application's own observers, and while the event loops still run. */
    void stop(@Observes @Priority(Integer.MAX_VALUE) ShutdownEvent shutdown) {
        Future.join(byName.values().stream().map(ConnectionPool::close).toList())
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }
}
