package dev.curfew.postgres;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.Future;
import io.vertx.core.impl.ContextInternal;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A loan that runs its borrower's statements, one at a time, between BEGIN and COMMIT. */
final class Transaction<T> extends Loan<T> {
    private final Function<Statements, Uni<T>> work;
    /** All statements so far. Once one fails so does the rest, because Postgres would turn COMMIT into ROLLBACK. */
    private Future<?> tail = Future.succeededFuture();

    private boolean closing;
    private volatile @Nullable Cancellable running;

    Transaction(Connections connections, Function<Statements, Uni<T>> work) {
        super(connections);
        this.work = work;
    }

    @Override
    void use(Session session) {
        if (closing) {
            return;
        }
        tail = maySend() ? session.begin(millisLeft()) : tooLate();
        tail.onFailure(failure -> close(session, Future.failedFuture(failure)));
        tail.onSuccess(begun -> context()
                .emit(now -> running = Uni.createFrom()
                        .deferred(() -> work.apply(new Steps(this, session, context())))
                        .subscribe()
                        .with(
                                result -> session.execute(() -> close(session, Future.succeededFuture(result))),
                                failure -> session.execute(() -> close(session, Future.failedFuture(failure))))));
    }

    @Override
    void interrupt(Session session) {
        session.interrupt();
        close(session, tooLate());
        context().emit(now -> {
            if (running != null) {
                running.cancel();
            }
        });
    }

    private void close(Session session, Future<T> result) {
        if (closing) {
            return;
        }
        closing = true;
        if (result.failed()) {
            session.interrupt();
        }
        Future<T> committed = result.failed()
                ? tail.transform(last -> result)
                : tail.compose(all -> maySend() ? session.commit() : tooLate()).map(result.result());
        committed
                .recover(failure -> session.rollBack().transform(undone -> committed))
                .onComplete(this::end);
    }

    private Future<RowSet<Row>> next(Session session, String sql, Tuple arguments) {
        if (closing) {
            return Future.failedFuture(new IllegalStateException("The transaction has ended."));
        }
        Future<RowSet<Row>> rows = tail.compose(before -> run(session, sql, arguments));
        tail = rows;
        return rows;
    }

    /** What the borrower sees of the transaction. */
    static final class Steps extends Statements {
        private final Transaction<?> owner;
        private final Session session;
        private final ContextInternal home;

        Steps(Transaction<?> owner, Session session, ContextInternal home) {
            this.home = home;
            this.owner = owner;
            this.session = session;
        }

        @Override
        Uni<RowSet<Row>> rows(String sql, Tuple arguments) {
            return Uni.createFrom()
                    .emitter(out -> session.execute(() -> owner.next(session, sql, arguments)
                            .onComplete(rows -> home.emit(now -> {
                                if (rows.succeeded()) {
                                    out.complete(rows.result());
                                } else {
                                    out.fail(SqlFailures.forCaller(rows.cause()));
                                }
                            }))));
        }
    }
}
