package dev.curfew.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
import dev.curfew.deadline.Task;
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
final class Transaction<T> extends Task<T> {
    private final Loan loan;
    private final Function<Statements, Uni<T>> work;
    private @Nullable Cancellable running;
    private boolean lent;
    private volatile boolean closing;

    Transaction(ConnectionPool pool, Function<Statements, Uni<T>> work) {
        this.loan = new Loan(pool, token, context(), Loan.Kind.DATABASE_TRANSACTION);
        this.work = work;
    }

    @Override
    protected void start() {
        loan.onEviction(reason -> scope.execute(() -> abandon(reason)));
        loan.acquire()
                .onFailure(failure -> fail(SqlFailures.unavailable(failure)))
                .onSuccess(session -> {
                    Future<?> begun = loan.begin(token, scope.isExempt());
                    scope.execute(() -> {
                        lent = true;
                        begun.onComplete(
                                done -> scope.execute(this::runWork),
                                failure -> scope.execute(() -> close(null, loan.forCaller(failure))));
                        if (closing) {
                            loan.release();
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
        abandon(Scope.OVER);
    }

    /** The loan stops by itself, and the function then fails or is cancelled. A commit that was sent reports success. */
    @Override
    protected void interrupt(Problem reason) {}

    private void abandon(Throwable reason) {
        loan.abort(reason);
        if (running != null) {
            running.cancel();
        }
        close(null, reason);
    }

    private void close(@Nullable T result, @Nullable Throwable failure) {
        if (closing) {
            return;
        }
        closing = true;
        setAwaited(true);
        if (failure != null) {
            loan.abort(failure);
        }
        if (lent && failure == null) {
            loan.commit(token, scope.isExempt())
                    .onComplete(committed -> succeed(result), refused -> fail(loan.forCaller(refused)));
            loan.release();
        } else if (lent && failure != null) {
            loan.release().onComplete(undone -> fail(failure));
        } else if (failure != null) {
            fail(failure);
        }
    }

    /** What the borrower sees of the transaction. Once a statement fails so does the rest, as it would in Postgres. */
    static final class Steps extends Statements {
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
                    Scope by = requireNonNullElse(Scope.findWithin(scope), scope);
                    StopToken own = by.token();
                    by.lifecycle().beginWait();
                    new Query(by, own, sql, arguments)
                            .run(loan)
                            .onComplete(rows -> by.execute(() -> {
                                by.lifecycle().endWait();
                                if (rows.succeeded()) {
                                    out.complete(rows.result());
                                } else {
                                    StopToken.reportFailure(own);
                                    out.fail(loan.forCaller(rows.cause()));
                                }
                            }));
                })
                .onCancellation()
                .invoke(() -> loan.abort(
                        new IllegalStateException("A statement was cancelled, so its transaction has rolled back.")));
    }
}
