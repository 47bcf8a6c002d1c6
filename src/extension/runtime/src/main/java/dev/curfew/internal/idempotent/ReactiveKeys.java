package dev.curfew.internal.idempotent;

import static java.util.Objects.requireNonNull;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.internal.keys.KeyClient;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a reactive {@code @Idempotent} method that lies outside its transaction: waiting for another try, and storing a
 * refusal. {@link ReactiveTransactions} has the part inside.
 */
@Idempotent
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 189)
final class ReactiveKeys {
    private final Answers answers;
    private final KeyClient client;

    ReactiveKeys(Answers answers, KeyClient client) {
        this.answers = answers;
        this.client = client;
    }

    static Uni<?> proceed(InvocationContext method) {
        return Uni.createFrom().deferred(Unchecked.<Uni<?>>supplier(() -> (Uni<?>) method.proceed()));
    }

    @AroundInvoke
    @Nullable
    Object around(InvocationContext method) throws Exception {
        KeyedRequest request = KeyedRequest.enter(method.getMethod(), true);
        if (request == null) {
            return method.proceed();
        }
        return request.scope.signIn().chain(Unchecked.<Object, Uni<?>>function(caller -> {
            request.readKey();
            return !request.hasKey
                    ? proceed(method)
                    : attempt(request, method)
                            .onItemOrFailure()
                            .invoke((answer, failure) -> answers.finish(request, answer))
                            .replaceWithVoid();
        }));
    }

    private Uni<StoredAnswer> attempt(KeyedRequest request, InvocationContext method) {
        var attempt = new ReactiveAttempt(request);
        request.scope.keyedWork(attempt);
        return proceed(method)
                .onTermination()
                .invoke(() -> request.scope.keyedWork(null))
                .map(committed -> requireNonNull(attempt.answer))
                .onFailure(failure -> request.scope.explain(failure) == null
                        && (attempt.ran || failure instanceof ReactiveAttempt.Undo))
                .recoverWithUni(failure -> attempt.ran
                        ? afterRollback(attempt, failure)
                        : pause(request).chain(() -> attempt(request, method)));
    }

    private static Uni<Void> pause(KeyedRequest request) {
        return Uni.createFrom()
                .emitter(out -> request.scope.after(request.nextPause().toNanos(), () -> out.complete(null)));
    }

    private Uni<StoredAnswer> afterRollback(ReactiveAttempt attempt, Throwable failure) {
        Uni<@Nullable StoredAnswer> undone = failure instanceof ReactiveAttempt.Undo
                ? Uni.createFrom().item(attempt.answer)
                : answers.ofFailure(attempt.request, failure);
        return undone.chain(own -> {
            Uni<StoredAnswer> otherwise =
                    own != null ? Uni.createFrom().item(own) : Uni.createFrom().failure(failure);
            return own == null || !own.isRefusal()
                    ? othersAnswer(attempt)
                            .onFailure()
                            .recoverWithNull()
                            .onItem()
                            .ifNull()
                            .switchTo(otherwise)
                    : client.rows(AttemptSql.SAVE, attempt.saving(own))
                            .onFailure(Problem.withCode("database-conflict"))
                            .recoverWithItem(List.of())
                            .chain(rows -> AttemptSql.saved(rows)
                                    ? otherwise
                                    : othersAnswer(attempt).onItem().ifNull().switchTo(otherwise));
        });
    }

    private Uni<StoredAnswer> othersAnswer(ReactiveAttempt attempt) {
        return client.rows(AttemptSql.READ, attempt.id.toString())
                .map(rows -> KeyRow.of(rows, attempt.fingerprint))
                .onItem()
                .ifNotNull()
                .transform(KeyRow::answer);
    }
}
