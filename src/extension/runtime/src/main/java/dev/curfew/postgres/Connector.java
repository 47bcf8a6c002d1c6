package dev.curfew.postgres;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.spi.ConnectionFactory;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps {@code max-size} working connections open: it makes them, tests the idle ones and replaces the lost. */
@Singleton
final class Keeper {
    private static final Logger LOG = Logger.getLogger(Keeper.class);
    private static final long CONNECT_MS = 2000;
    private static final long WATCH_MS = 250;

    private static final long REVIEW_MS = 25;

    private final VertxInternal vertx;
    private final Connections connections;
    private final PgConnectOptions options;
    private final StatementTimeout timeouts;
    private final Canceller canceller;
    private final List<Slot> slots = new ArrayList<>();
    private volatile boolean failing;
    private volatile boolean stopping;
    private long nextProbeNanos = System.nanoTime();

    Keeper(
            Vertx vertx,
            Datasource datasource,
            Connections connections,
            DatabaseSettings settings,
            MeterRegistry metrics) {
        this.vertx = (VertxInternal) vertx;
        this.connections = connections;
        this.options = datasource.options();
        this.timeouts = new StatementTimeout(settings.maxStatementTime().toMillis());
        this.canceller = new Canceller(vertx, options, metrics);
        for (int i = 0; i < datasource.size(); i++) {
            slots.add(new Slot(this.vertx.createEventLoopContext()));
        }
    }

    /** After the migrations, which have closed their own connections by then. */
    void start(@Observes @Priority(Migrations.PRIORITY + 1) StartupEvent start) {
        // One first, so that a cold JVM does not load the client's classes twenty times against the clock.
        await(List.of(slots.get(0).open()));
        await(slots.stream().skip(1).map(Slot::open).toList());
        for (Slot slot : slots) {
            // Out of step with each other, so that idle connections are never all being pinged at once.
            slot.context.setTimer(
                    ThreadLocalRandom.current().nextLong(WATCH_MS) + 1,
                    first -> slot.context.setPeriodic(WATCH_MS, timer -> slot.watch()));
        }
        vertx.setPeriodic(
                REVIEW_MS,
                timer -> connections.review(failing && slots.stream().allMatch(slot -> slot.session == null)));
    }

    /** After the last request, and while the event loops still run. */
    void stop(@Observes ShutdownEvent shutdown) {
        stopping = true;
        await(slots.stream().map(Slot::shut).toList());
    }

    private static void await(List<Future<Void>> all) {
        Future.join(all).toCompletionStage().toCompletableFuture().join();
    }

    /** While connecting fails, one slot at a time tries, so that a struggling server is not stormed. */
    private synchronized boolean mayConnect() {
        if (failing && System.nanoTime() - nextProbeNanos < 0) {
            return false;
        }
        nextProbeNanos = System.nanoTime() + WATCH_MS * 1_000_000;
        return !stopping;
    }

    private synchronized void report(@Nullable Throwable failure) {
        if (failure != null && !failing && !stopping) {
            LOG.warnf("Cannot connect to the database: %s", failure.getMessage());
        } else if (failure == null && failing) {
            LOG.info("Connected to the database again");
        }
        failing = failure != null;
    }

    /** The place of one connection, on one event loop. */
    private final class Slot {
        private final ContextInternal context;
        private volatile @Nullable Session session;
        private boolean opening;

        Slot(ContextInternal context) {
            this.context = context;
        }

        void watch() {
            Session open = session;
            if (open == null) {
                if (!opening && mayConnect()) {
                    open();
                }
            } else if (open.isDueForPing() && connections.removeIfIdle(open)) {
                open.ping().onComplete(answered -> {
                    if (!open.isClosed()) {
                        connections.add(open);
                    }
                });
            } else {
                open.closeIfSilent();
            }
        }

        Future<Void> shut() {
            Promise<Void> done = Promise.promise();
            context.runOnContext(now -> {
                if (session != null) {
                    session.close();
                }
                done.complete();
            });
            return done.future();
        }

        /** Never fails. Closing the factory closes its socket outright, which closing the connection does not. */
        Future<Void> open() {
            opening = true;
            ConnectionFactory factory = PgDriver.INSTANCE.createConnectionFactory(vertx, options);
            Promise<Session> ready = context.promise();
            long timer = context.setTimer(CONNECT_MS, id -> ready.tryFail("no answer in " + CONNECT_MS + " ms"));
            context.runOnContext(now -> factory.connect(context)
                    .map(connection -> new Session(context, (PgConnection) connection, timeouts, canceller, closed -> {
                        if (closed.equals(session)) {
                            session = null;
                        }
                        connections.removeIfIdle(closed);
                        factory.close(Promise.promise());
                    }))
                    .compose(made -> made.ping().map(made))
                    .onComplete(ready::tryComplete, ready::tryFail));
            return ready.future().transform(result -> {
                vertx.cancelTimer(timer);
                opening = false;
                report(result.cause());
                if (result.succeeded()) {
                    session = result.result();
                    connections.add(result.result());
                } else {
                    factory.close(Promise.promise());
                }
                return Future.succeededFuture();
            });
        }
    }
}
