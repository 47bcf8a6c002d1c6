package dev.curfew.internal.reactive;

import dev.curfew.internal.overload.Allocator;
import dev.curfew.internal.scope.FailureLog;
import dev.curfew.internal.telemetry.Meters;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.SqlConnection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reactive connections of one datasource. */
final class ConnectionPool extends Allocator<ReactiveConnection> {

    final boolean isDefault;
    final Connector connector;
    final FailureLog log;
    final StockMeters stockMeters;

    /** The application's {@code connectHandler}. */
    volatile @Nullable Handler<SqlConnection> connectHandler;

    /** Why no connection can be had, while that is being looked into anyway. */
    private volatile @Nullable Throwable outage;

    ConnectionPool(Vertx vertx, String label, PoolPlan plan, Meters meters, FailureLog log) {
        super(Resource.REACTIVE, label, plan.options().getMaxSize(), meters, System::nanoTime);

        this.isDefault = label.equals("default");
        this.log = log;
        this.stockMeters = new StockMeters(vertx, plan.options());
        this.connector = new Connector(vertx, plan, this, new Canceller(vertx, meters, "datasource", label));
        meters.gauge("curfew.db.connections", this::idle, "state", "idle", "datasource", label, "client", "reactive");
        meters.gauge(
                "curfew.db.connections",
                () -> holders().size(),
                "state",
                "busy",
                "datasource",
                label,
                "client",
                "reactive");
    }

    /** Yields a new connection once the application's handler, if it has one, is done with it. */
    Future<SqlConnection> initialize(SqlConnection opened, Context loop) {
        Handler<SqlConnection> handler = connectHandler;
        return handler == null
                ? Future.succeededFuture(opened)
                : StockPool.lendUntilClosed(opened, loop, handler).map(opened);
    }

    void ask(ReactiveLease lease) {
        Throwable down = outage;
        if (down != null) {
            lease.refuse(down);
        } else if (!borrow(lease)) {
            connector.openWhatIsNeeded();
        }
    }

    /** Called on the session's loop, where it is also closed, so a closed one never becomes idle. */
    void takeBack(ReactiveLease lease, ReactiveConnection session, boolean cutShort) {
        connector.checkAfterUse(session, () -> giveBack(lease, session.isClosed() ? null : session, cutShort));
    }

    @Override
    public void add(ReactiveConnection session) {
        outage = null;
        super.add(session);
    }

    /** Fails all waiters, and if it lasts, everyone who comes before the next connection does. */
    void unreachable(Throwable cause, boolean lasts) {
        outage = lasts ? cause : null;
        refuseEveryone(cause);
    }

    /** Stops what is still running under a scope, gives the cancels a moment, and closes every connection. */
    Future<Void> close() {

        List<ReactiveLease> running = holders().stream()
                .map(ReactiveLease.class::cast)
                .filter(ReactiveLease::isOurs)
                .toList();
        running.forEach(lease -> lease.abort(SqlFailures.UNAVAILABLE));
        return connector.close(() -> Collections.disjoint(running, holders()));
    }
}
