package dev.curfew.postgres;

import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Operations;
import dev.curfew.queue.Lender;
import dev.curfew.telemetry.Meters;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.SqlConnection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reactive connections of one datasource. */
final class ConnectionPool extends Lender<Session> {
    final Operations operations;
    final Connector connector;
    final FailureLog log;
    final StockMeters stockMeters;

    /** The application's {@code connectHandler}. */
    volatile @Nullable Handler<SqlConnection> connectHandler;

    private final Vertx vertx;
    private final long timer;
    private final boolean keptOpen;

    /** Why no connection can be had, while that is being looked into anyway. */
    private volatile @Nullable Throwable outage;

    ConnectionPool(Vertx vertx, String label, PoolPlan plan, Operations operations, Meters meters, FailureLog log) {
        super(label, plan.keptOpen() ? 0 : plan.options().getMaxSize(), true, meters);
        this.vertx = vertx;
        this.keptOpen = plan.keptOpen();
        this.operations = operations;
        this.log = log;
        this.stockMeters = new StockMeters(vertx, plan.options());
        this.connector = new Connector(vertx, plan, this, new Canceller(vertx, meters, "datasource", label));
        meters.gauge("curfew.db.connections", this::idle, "state", "idle", "datasource", label);
        meters.gauge("curfew.db.connections", () -> holders().size(), "state", "busy", "datasource", label);
        timer = connector.every(REVIEW_MS, this::review);
    }

    /** Yields a new connection once the application's handler, if it has one, is done with it. */
    Future<SqlConnection> initialize(SqlConnection opened, Context loop) {
        Handler<SqlConnection> handler = connectHandler;
        return handler == null
                ? Future.succeededFuture(opened)
                : StockPool.lendUntilClosed(opened, loop, handler).map(opened);
    }

    void ask(Loan loan) {
        Throwable down = outage;
        if (down != null) {
            loan.refuse(down);
        } else if (!borrow(loan)) {
            connector.openWhatIsNeeded();
        }
    }

    /** Called on the session's loop, where it is also closed, so a closed one never becomes idle. */
    void takeBack(Loan loan, Session session, boolean cutShort) {
        connector.checkAfterUse(session, () -> giveBack(loan, session.isClosed() ? null : session, cutShort));
    }

    @Override
    public void add(Session session) {
        outage = null;
        super.add(session);
    }

    /** With no connection at all, it is not the load that keeps a waiter from getting one. */
    @Override
    protected Throwable noConnection() {
        return connector.size() == 0 && keptOpen ? SqlFailures.UNAVAILABLE : super.noConnection();
    }

    /** Fails all waiters, and if it lasts, everyone who comes before the next connection does. */
    void unreachable(Throwable cause, boolean lasts) {
        outage = lasts ? cause : null;
        refuseEveryone(cause);
    }

    /** Stops what is still running under a scope, gives the cancels a moment, and closes every connection. */
    Future<Void> close() {
        vertx.cancelTimer(timer);
        List<Loan> running =
                holders().stream().map(Loan.class::cast).filter(Loan::isOurs).toList();
        running.forEach(loan -> loan.abort(SqlFailures.UNAVAILABLE));
        return connector.close(() -> Collections.disjoint(running, holders()));
    }
}
