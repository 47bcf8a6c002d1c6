package dev.curfew.internal.idempotent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.internal.keys.KeySql;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.BlockingOperationControl;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Array;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs a blocking {@code @Idempotent} method. It is inside security and outside {@code @Transactional}, which therefore joins. */
@Idempotent
@Interceptor
@Priority(JtaKeys.PRIORITY)
final class JtaKeys {
    static final int PRIORITY = Interceptor.Priority.PLATFORM_BEFORE + 190;
    static final Problem CONFLICT =
            Problem.unavailable("database-conflict", "The request met another one. Send it again.");

    private final Jta jta;
    private final Answers answers;

    JtaKeys(Jta jta, Answers answers) {
        this.jta = jta;
        this.answers = answers;
    }

    @AroundInvoke
    @Nullable
    Object around(InvocationContext method) throws Exception {
        KeyedRequest request = KeyedRequest.enter(method.getMethod(), false);
        if (request == null) {
            return method.proceed();
        } else if (!BlockingOperationControl.isBlockingAllowed()) {
            throw Attempt.notAtomic("On an event loop, the method must return a Uni and be @WithTransaction.");
        }
        request.scope.signIn().await().indefinitely();
        request.readKey();
        var attempt = new JtaAttempt(jta, request.scope, request.id, request.fingerprint, false);
        StoredAnswer answer = null;
        try {
            answer = claim(request, attempt);
            answer = answer != null ? answer : run(request, attempt, method);
        } finally {
            attempt.rollBack();
            answers.finish(request, answer);
        }
        Class<?> type = method.getMethod().getReturnType(); // Its value is never looked at.
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    /** Returns the stored answer, or else begins the transaction. A duplicate waits for its first try with no connection. */
    private @Nullable StoredAnswer claim(KeyedRequest request, JtaAttempt attempt) throws Exception {
        String id = request.id.toString();
        while (true) {
            attempt.begin();
            if (!request.hasKey) {
                return null;
            }
            var rows = jta.rows.all(AttemptSql.CLAIM, id, request.fingerprint.toString());
            if (KeyRow.isClaimed(rows)) {
                attempt.claimed();
                return null;
            }
            attempt.rollBack();
            KeyRow stored = KeyRow.of(rows, request.fingerprint);
            if (stored != null && stored.answer() != null) {
                return stored.answer();
            } else if (stored != null && !stored.abandoned()) {
                var resumed = jta.rows.all(AttemptSql.RESUME, id, AttemptSql.interval(jta.settings.giveUpAfter()));
                if (!resumed.isEmpty()) {
                    attempt.steps = new Steps(requireNonNull(resumed.get(0)[0]));
                    attempt.begin();
                    return null;
                }
            }
            Thread.sleep(request.nextPause().toMillis());
        }
    }

    private StoredAnswer run(KeyedRequest request, JtaAttempt attempt, InvocationContext method) throws Exception {
        StoredAnswer undone;
        try {
            Object result = proceed(request, attempt, method);
            boolean alive = attempt.flush();
            undone = answers.of(request, result);
            if (undone.isFinal() && alive && commit(request, attempt, undone)) {
                return undone;
            } else if (undone.status() < 400) {
                throw Attempt.doomed(undone);
            }
        } catch (Exception failure) {
            attempt.rollBack();
            if (request.scope.explain(failure) != null) {
                throw failure;
            }
            undone = answers.ofFailure(request, failure).await().indefinitely();
            if (undone == null) {
                return othersAnswerOrThrow(request, attempt, failure);
            }
        }
        attempt.rollBack();
        // Once a step has committed, a refusal must not end the key: nothing would undo that step.
        if (request.hasKey && undone.isRefusal() && attempt.steps.size() == 0 && attempt.save(attempt.saving(undone))) {
            return undone;
        }
        return requireNonNullElse(othersAnswer(request, attempt), undone);
    }

    private static @Nullable Object proceed(KeyedRequest request, JtaAttempt attempt, InvocationContext method)
            throws Exception {
        request.scope.keyedWork(attempt);
        try {
            Object result = method.proceed();
            request.scope.check();
            return result;
        } finally {
            request.scope.keyedWork(null);
        }
    }

    /** Returns false if the method has caught a failed statement, after which nothing can commit. */
    private static boolean commit(KeyedRequest request, JtaAttempt attempt, StoredAnswer answer) throws Exception {
        if (attempt.passed() < attempt.steps.size()) {
            if (answer.status() >= 400) {
                return false;
            }
            throw new Misuse("This try has left out the step " + attempt.steps.name(attempt.passed())
                    + ", which an earlier one committed. Put the checks that decide on a step inside it.");
        }
        try {
            if (!request.hasKey && attempt.passed() == 0) {
                attempt.probe();
            } else if (!attempt.save(attempt.saving(answer))) {
                throw CONFLICT;
            }
        } catch (SQLException e) {
            if (KeySql.IN_FAILED_TRANSACTION.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
        attempt.commit();
        return true;
    }

    private static StoredAnswer othersAnswerOrThrow(KeyedRequest request, JtaAttempt attempt, Exception failure)
            throws Exception {
        try {
            StoredAnswer answer = othersAnswer(request, attempt);
            if (answer != null) {
                return answer;
            }
        } catch (SQLException alsoFailed) {
            failure.addSuppressed(alsoFailed);
        }
        throw failure;
    }

    /** This try may have failed only because another has overtaken it. If so, it waits for that one's answer. */
    private static @Nullable StoredAnswer othersAnswer(KeyedRequest request, JtaAttempt attempt) throws Exception {
        while (request.hasKey || attempt.passed() > 0) {
            KeyRow stored = attempt.read();
            if (stored == null || stored.answer() != null) {
                return stored == null ? null : stored.answer();
            } else if (!stored.abandoned() && stored.steps().equals(attempt.steps.text())) {
                break;
            }
            Thread.sleep(request.nextPause().toMillis());
        }
        return null;
    }
}
