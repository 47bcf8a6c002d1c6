package dev.curfew.internal.idempotent;

import dev.curfew.internal.keys.KeySql;
import dev.curfew.internal.scope.AbstractScope;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.quarkus.hibernate.reactive.panache.common.runtime.SessionOperations;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.pgclient.PgException;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;
import org.jspecify.annotations.Nullable;

/** Just inside {@code @WithTransaction}: claims the key ahead of an {@code @Idempotent} method, and saves the answer after it. */
@WithTransaction
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
final class ReactiveTransactions {
    private final Answers answers;

    ReactiveTransactions(Answers answers) {
        this.answers = answers;
    }

    @AroundInvoke
    @Nullable
    Object around(InvocationContext method) throws Exception {
        AbstractScope scope = AbstractScope.find();
        if (scope == null || !(scope.keyedWork() instanceof ReactiveAttempt attempt) || !isOnDefaultSession(method)) {
            return method.proceed();
        }
        boolean nested = attempt.begun;
        attempt.begun = true;
        return SessionOperations.getSession()
                .chain(session -> nested ? join(session, method) : claim(attempt, session, method));
    }

    private static boolean isOnDefaultSession(InvocationContext method) {
        WithTransaction declared = method.getInterceptorBinding(WithTransaction.class);
        return method.getMethod().getReturnType().equals(Uni.class)
                && !declared.stateless()
                && declared.value().equals("<default>");
    }

    /** It would have committed or rolled back, but now does neither. If its failure were recovered, half of its work would commit. */
    private static Uni<?> join(Mutiny.Session session, InvocationContext method) {
        return ReactiveKeys.proceed(method)
                .call(() -> flush(session))
                .onFailure()
                .invoke(() -> session.currentTransaction().markForRollback());
    }

    private Uni<?> claim(ReactiveAttempt attempt, Mutiny.Session session, InvocationContext method) {
        return rows(session, AttemptSql.CLAIM, attempt.id.toString(), attempt.fingerprint.toString())
                .onFailure(failure -> hasState(failure, KeySql.SERIALIZATION_FAILURE))
                .recoverWithItem(List.of())
                .chain(rows -> {
                    attempt.ran = KeyRow.isClaimed(rows);
                    if (attempt.ran) {
                        return run(attempt, session, method);
                    }
                    KeyRow stored = KeyRow.of(rows, attempt.fingerprint);
                    attempt.answer = stored == null ? null : stored.answer();
                    return attempt.answer == null
                            ? Uni.createFrom().failure(new ReactiveAttempt.Undo())
                            : Uni.createFrom().voidItem();
                });
    }

    private Uni<?> run(ReactiveAttempt attempt, Mutiny.Session session, InvocationContext method) {
        return ReactiveKeys.proceed(method)
                .invoke(attempt.request.scope::check)
                .call(() -> flush(session))
                .map(Unchecked.function(result -> answers.of(attempt.request, result)))
                .chain(answer -> {
                    attempt.answer = answer;
                    Supplier<RuntimeException> undo =
                            () -> answer.status() < 400 ? Attempt.doomed(answer) : new ReactiveAttempt.Undo();
                    if (!answer.isFinal() || session.currentTransaction().isMarkedForRollback()) {
                        throw undo.get();
                    }
                    return rows(session, AttemptSql.SAVE, attempt.saving(answer))
                            .onFailure(failure -> hasState(failure, KeySql.IN_FAILED_TRANSACTION))
                            .transform(failure -> undo.get());
                });
    }

    private static Uni<Void> flush(Mutiny.Session session) {
        return session.currentTransaction().isMarkedForRollback()
                ? Uni.createFrom().voidItem()
                : session.flush();
    }

    private static boolean hasState(@Nullable Throwable failure, String state) {
        return failure != null
                && ((failure instanceof PgException own && state.equals(own.getSqlState()))
                        || (failure instanceof SQLException wrapped && state.equals(wrapped.getSQLState()))
                        || hasState(failure.getCause(), state));
    }

    private static Uni<List<@Nullable String[]>> rows(Mutiny.Session session, String sql, @Nullable String... values) {
        Mutiny.SelectionQuery<Object> query = session.createNativeQuery(sql);
        for (int i = 0; i < values.length; i++) {
            query.setParameter(i + 1, values[i]);
        }
        return query.getResultList()
                .map(rows -> rows.stream()
                        .map(row -> row instanceof Object[] columns ? columns : new Object[] {row})
                        .map(columns -> Arrays.copyOf(columns, columns.length, String[].class))
                        .toList());
    }
}
