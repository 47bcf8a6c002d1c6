package dev.curfew.internal.reactive;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.sql.SessionTimeouts;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.spi.ConnectionFactory;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Opens a pool's connections, tests them about once a second, and replaces the lost. */
final class Connector {
    private static final Logger LOG = Logger.getLogger(Connector.class);

    private static final long WATCH_MS = 250;
    private static final long PING_EVERY_NANOS = 1_000_000_000;

    /** An attempt that has taken this long may still succeed, but no longer keeps another from being made. */
    private static final long OVERDUE_NANOS = 3_500_000_000L;

    /** The times of one open connection, which belong to its event loop. */
    private static final class Times {
        final long openedNanos = System.nanoTime();
        long usedNanos = openedNanos;
        long pingedNanos = openedNanos;
        boolean wasWritable;
    }

    private final VertxInternal vertx;
    private final PoolPlan plan;
    private final ConnectionPool pool;
    private final Canceller canceller;
    private final List<ContextInternal> loops;
    private final Map<ReactiveConnection, Times> sessions = new ConcurrentHashMap<>();
    private final Map<String, ServerMonitor> servers = new ConcurrentHashMap<>();
    private final Promise<Void> reached = Promise.promise();
    private final long timer;

    // These are guarded by this object's lock.
    private final List<Long> attempts = new ArrayList<>();
    private int turns;
    private int failures;
    private long nextAttemptNanos = System.nanoTime();
    private boolean closed;

    Connector(Vertx vertx, PoolPlan plan, ConnectionPool pool, Canceller canceller) {
        this.vertx = (VertxInternal) vertx;
        this.plan = plan;
        this.pool = pool;
        this.canceller = canceller;
        this.loops = Stream.generate(this.vertx::createEventLoopContext)
                .limit(Math.max(1, plan.options().getEventLoopSize()))
                .toList();
        this.timer = every(WATCH_MS, () -> {
            sessions.forEach((session, times) -> session.execute(() -> watch(session, times)));
            openWhatIsNeeded();
        });
    }

    /** On a context of our own, as that of whoever first uses the pool may be a request's. */
    private long every(long millis, Runnable action) {
        return loops.get(0).setPeriodic(millis, tick -> action.run());
    }

    /** Complete once there has been a connection. */
    Future<Void> reached() {
        return reached.future();
    }

    int size() {
        return sessions.size();
    }

    /** Until one works, and while connecting fails, there is one attempt at a time, so that no server is stormed. */
    void openWhatIsNeeded() {
        if (sessions.size() >= plan.options().getMaxSize()) {
            return;
        }
        int wanted = plan.keepOpen() ? Integer.MAX_VALUE : pool.waiters();
        for (Runnable attempt = nextAttempt(wanted); attempt != null; attempt = nextAttempt(wanted)) {
            attempt.run();
        }
    }

    private synchronized @Nullable Runnable nextAttempt(int wanted) {
        long now = System.nanoTime();
        long underWay =
                attempts.stream().filter(began -> now - began < OVERDUE_NANOS).count();
        boolean wary = failures > 0 || underWay < attempts.size() || sessions.isEmpty();
        if (closed
                || underWay >= Math.min(wanted, plan.options().getMaxSize() - sessions.size())
                || (wary && underWay > 0)
                || now - nextAttemptNanos < 0) {
            return null;
        }
        attempts.add(now);
        ContextInternal loop = loops.get(turns++ % loops.size());
        return () -> loop.runOnContext(begin -> loop.succeededFuture()
                .compose(ready -> plan.servers().get())
                .transform(found -> loop.succeededFuture()
                        .compose(back -> found.succeeded()
                                ? openAny(found.result(), 0, loop, now, "")
                                : Future.failedFuture(found.cause())))
                .onFailure(failure -> failed(now, failure, null, failure.getMessage())));
    }

    private Future<Void> openAny(
            List<PgConnectOptions> candidates, int index, ContextInternal loop, long began, String earlier) {
        PgConnectOptions options = candidates.get(index);
        return open(options, loop, options.getConnectTimeout())
                .compose(session -> {
                    var times = new Times();
                    return ping(session, times, Budget.NONE)
                            .timeout(Math.max(1000, options.getConnectTimeout()), MILLISECONDS)
                            .onFailure(failure -> session.close())
                            .map(writable -> session)
                            .onSuccess(works -> opened(session, times, began));
                })
                .<Void>mapEmpty()
                .recover(failure -> {
                    String reasons = earlier + address(options) + ": " + failure.getMessage();
                    // A server that did not answer is not tried in another way.
                    boolean silent = failure instanceof TimeoutException || failure instanceof ConnectException;
                    for (int next = index + 1; next < candidates.size(); next++) {
                        if (!silent || !address(candidates.get(next)).equals(address(options))) {
                            return openAny(candidates, next, loop, began, reasons + "; ");
                        }
                    }
                    failed(began, failure, options, reasons);
                    return Future.succeededFuture();
                });
    }

    /** Closing the factory closes its socket outright, which closing the connection does not. */
    private Future<ReactiveConnection> open(PgConnectOptions given, ContextInternal loop, long timeoutMs) {
        var uncached = new AtomicBoolean();
        var options = PoolPlan.copy(given);
        options.setReconnectAttempts(0).setTracingPolicy(TracingPolicy.IGNORE);

        ServerMonitor server = servers.computeIfAbsent(
                address(given) + given.getSslMode(), address -> new ServerMonitor(() -> askAnew(given)));

        options.setPreparedStatementCacheSqlFilter(sql ->
                !uncached.get() && given.getPreparedStatementCacheSqlFilter().test(sql));
        ConnectionFactory factory = PgDriver.INSTANCE.createConnectionFactory(vertx, options);
        boolean untried = server.pooler.allowsTransactions();
        Promise<ReactiveConnection> ready = loop.promise();
        long timeout = loop.setTimer(
                timeoutMs > 0 ? timeoutMs : Integer.MAX_VALUE,
                id -> ready.tryFail(new TimeoutException("no answer in " + timeoutMs + " ms")));
        factory.connect(loop)
                .compose(connection -> pool.initialize(connection, loop))
                .compose(connection -> connection
                        .query(SessionTimeouts.GREETING)
                        .execute()
                        .map(rows -> new ReactiveConnection(
                                (PgConnection) connection, rows.iterator().next(), options, server, canceller, lost -> {
                                    sessions.remove(lost);
                                    pool.removeIfIdle(lost);
                                    factory.close(Promise.promise());
                                })))
                .onSuccess(session -> uncached.set(overrulesCache(session)))
                .compose(session -> server.tryTransaction(session).map(session))
                .onComplete(ready::tryComplete, ready::tryFail);
        return ready.future()
                .onFailure(failure -> factory.close(Promise.promise()))
                .andThen(done -> vertx.cancelTimer(timeout))
                .recover(failure -> untried && !server.pooler.allowsTransactions()
                        ? open(given, loop, timeoutMs)
                        : Future.failedFuture(failure));
    }

    /**
     * Whether statements go unnamed though the application may have asked for a cache. Not every pooler knows names, and one
     * that does prepares them anew unseen, after which the client would read a changed column by its old type.
     */
    boolean overrulesCache(ReactiveConnection session) {
        return session.pooled && !plan.cacheBehindPooler();
    }

    /** Like a cancel, this takes a socket of its own for a moment. */
    private Future<?> askAnew(PgConnectOptions first) {
        ContextInternal loop = loops.get(0);
        return loop.succeededFuture()
                .compose(now -> plan.servers().get())
                .compose(all -> loop.succeededFuture()
                        .compose(back -> open(
                                PoolPlan.copy(first)
                                        .setUser(all.get(0).getUser())
                                        .setPassword(all.get(0).getPassword()),
                                loop,
                                CancelSchedule.CONFIRM_MS)))
                .compose(session -> session.server
                        .ask(session, Budget.NONE)
                        .timeout(CancelSchedule.CONFIRM_MS, MILLISECONDS)
                        .andThen(asked -> session.execute(session::close)));
    }

    private static String address(PgConnectOptions options) {
        return options.getHost() + ":" + options.getPort();
    }

    private void opened(ReactiveConnection session, Times times, long began) {
        synchronized (this) {
            attempts.remove(began);
            if (failures > 0 && plan.keepOpen()) {
                LOG.info("Connected to the database again");
            }
            failures = 0;
            if (closed || sessions.size() >= plan.options().getMaxSize()) {
                session.close();
                return;
            }
            sessions.put(session, times);
        }
        pool.add(session);
        reached.tryComplete();
        openWhatIsNeeded();
    }

    private void failed(long began, Throwable failure, @Nullable PgConnectOptions options, @Nullable String reasons) {
        boolean givesUp;
        synchronized (this) {
            attempts.remove(began);
            if (++failures == 1 && plan.keepOpen() && !closed) {
                LOG.warnf("Cannot connect to the database: %s", reasons);
            }
            int retries = options == null ? 0 : options.getReconnectAttempts();
            givesUp = failures % (retries + 1) == 0;
            long pauseMs = options != null && !givesUp
                    ? options.getReconnectInterval()
                    : plan.keepOpen() || !sessions.isEmpty() ? WATCH_MS / 2 : 0;
            nextAttemptNanos = System.nanoTime() + MILLISECONDS.toNanos(pauseMs);
        }
        if (givesUp && sessions.isEmpty()) {
            pool.unreachable(failure, plan.keepOpen());
        }
    }

    private void watch(ReactiveConnection session, Times times) {
        long now = System.nanoTime();
        PoolOptions options = plan.options();
        boolean retires = isTooOld(times, now)
                || (!plan.keepOpen()
                        && isPast(
                                now - times.usedNanos,
                                options.getIdleTimeoutUnit().toNanos(options.getIdleTimeout())));
        // Out of step with each other, so that idle connections are never all being pinged at once.
        boolean due = now - times.pingedNanos
                > PING_EVERY_NANOS * ThreadLocalRandom.current().nextDouble(0.6, 1.2);
        if (!(retires || due) || !pool.removeIfIdle(session)) {
            session.closeIfSilent();
        } else if (retires) {
            session.close();
        } else {
            ping(session, times, session.pooled ? 2000 : 0).onComplete(answered -> {
                if (!session.isClosed()) {
                    pool.add(session);
                }
            });
        }
    }

    private boolean isTooOld(Times times, long now) {
        PoolOptions options = plan.options();
        return isPast(now - times.openedNanos, options.getMaxLifetimeUnit().toNanos(options.getMaxLifetime()));
    }

    private static boolean isPast(long nanos, long limit) {
        return limit > 0 && nanos > limit;
    }

    /** Busy connections are tested too: reads alone would never show that the server has been demoted. */
    void checkAfterUse(ReactiveConnection session, Runnable then) {
        Times times = sessions.get(session);
        if (times == null) {
            then.run();
            return;
        }
        times.usedNanos = System.nanoTime();
        if (isTooOld(times, times.usedNanos)) {
            session.close();
            then.run();
        } else if (times.usedNanos - times.pingedNanos > PING_EVERY_NANOS) {
            ping(session, times, session.pooled ? 2000 : 0).onComplete(answered -> then.run());
        } else {
            then.run();
        }
    }

    void pingSoon(ReactiveConnection session) {
        Times times = sessions.get(session);
        if (times != null) {
            times.pingedNanos -= 2 * PING_EVERY_NANOS;
        }
    }

    /** Closes the connection if its server is read-only and should not be. A replica that always was is fine. */
    private Future<?> ping(ReactiveConnection session, Times times, long allowedMs) {
        times.pingedNanos = System.nanoTime();
        return session.server
                .ask(session, allowedMs)
                .compose(readOnly -> {
                    boolean demoted = readOnly && (plan.primaryOnly() || times.wasWritable);
                    times.wasWritable |= !readOnly;
                    return demoted ? Future.failedFuture("the server is read-only") : Future.succeededFuture();
                })
                .onFailure(failure -> {
                    if (!SqlFailures.isTimeout(failure) || !sessions.containsKey(session)) {
                        session.close();
                    }
                });
    }

    /** Closes every connection once the condition holds, or after the time that a cancel may take. */
    Future<Void> close(BooleanSupplier quiet) {
        synchronized (this) {
            closed = true;
        }
        vertx.cancelTimer(timer);
        pool.unreachable(new NoStackTraceThrowable("Pool closed"), true);
        long end = System.nanoTime() + MILLISECONDS.toNanos(CancelSchedule.CONFIRM_MS);
        Promise<Void> done = Promise.promise();
        long poll = every(5, () -> {
            if (sessions.isEmpty()) {
                done.tryComplete();
            } else if (quiet.getAsBoolean() || System.nanoTime() - end > 0) {
                sessions.keySet().forEach(session -> session.execute(session::close));
            }
        });
        return done.future().andThen(all -> vertx.cancelTimer(poll));
    }
}
