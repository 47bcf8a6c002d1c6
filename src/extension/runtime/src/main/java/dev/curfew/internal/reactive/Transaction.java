package dev.curfew.internal.reactive;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.internal.scope.Stops;
import dev.curfew.postgres.Statements;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs its borrower's statements between BEGIN and COMMIT. Its state belongs to the scope's event loop. */
final class Transaction<T> extends StoppableTask<T> {
    private final ReactiveLease lease;
    private final Function<Statements, Uni<T>> work;
    private @Nullable Cancellable running;
    private boolean lent;
    private volatile boolean closing;

    Transaction(ConnectionPool pool, Function<Statements, Uni<T>> work) {
        this.lease = new ReactiveLease(pool, token, context(), ReactiveLease.Kind.DATABASE_TRANSACTION);
        this.work = work;
    }

    @Override
    protected void start() {

        lease.acquire()
                .onFailure(failure -> fail(SqlFailures.unavailable(failure)))
                .onSuccess(session -> {
                    Future<?> begun = lease.begin(token, scope.isExempt());
                    scope.execute(() -> {
                        lent = true;
                        begun.onComplete(
                                done -> scope.execute(this::runWork),
                                failure -> scope.execute(() -> close(null, lease.forCaller(failure))));
                        if (closing) {
                            lease.giveBack();
                        }
                    });
                });
    }

    private void runWork() {
        if (!closing) {
            setAwaited(false);
            running = scope.cancelIfStuck(Uni.createFrom().deferred(() -> work.apply(new Steps(this))))
                    .subscribe()
                    .with(
                            result -> scope.execute(() -> close(result, null)),
                            failure -> scope.execute(() -> close(null, failure)));
        }
    }

    @Override
    protected void abort() {
        lease.abort(Stops.CALLER_GONE);
        if (running != null) {
            running.cancel();
        }
        close(null, Stops.CALLER_GONE);
    }

    /** The lease stops by itself, and the function then fails or is cancelled. A commit that was sent reports success. */
    @Override
    protected void interrupt(Problem reason) {}

    private void close(@Nullable T result, @Nullable Throwable failure) {
        if (closing) {
            return;
        }
        closing = true;
        setAwaited(true);
        if (failure != null) {
            lease.abort(failure);
        }
        if (lent && failure == null) {
            lease.commit(token, scope.isExempt())
                    .onComplete(committed -> succeed(result), refused -> fail(lease.forCaller(refused)));
            lease.giveBack();
        } else if (lent && failure != null) {
            lease.giveBack().onComplete(undone -> fail(failure));
        } else if (failure != null) {
            fail(failure);
        }
    }

    /** What the borrower sees of the transaction. Once a statement fails so does the rest, as it would in Postgres. */
    static final class Steps extends AbstractStatements {
        private final Transaction<?> owner;

        Steps(Transaction<?> owner) {
            this.owner = owner;
        }

        @Override
        Uni<RowSet<Row>> rows(String sql, Tuple arguments) {
            return owner.run(sql, arguments);
        }
    }

    private Uni<RowSet<Row>> run(String sql, Tuple arguments) {
        return Uni.createFrom()
                .<RowSet<Row>>emitter(out -> {
                    if (closing) {
                        out.fail(new IllegalStateException("The transaction has ended."));
                        return;
                    }
                    AbstractScope by = requireNonNullElse(AbstractScope.findWithin(scope), scope);
                    StopToken own = by.token();
                    StopToken.beginWait(own);
                    new Query(by, own, sql, arguments)
                            .run(lease)
                            .onComplete(rows -> by.execute(() -> {
                                StopToken.endWait(own, rows.failed());
                                if (rows.succeeded()) {
                                    out.complete(rows.result());
                                } else {

                                    out.fail(lease.forCaller(rows.cause()));
                                }
                            }));
                })
                .onCancellation()
                .invoke(() -> lease.abort(
                        new IllegalStateException("A statement was cancelled, so its transaction has rolled back.")));
    }
}
