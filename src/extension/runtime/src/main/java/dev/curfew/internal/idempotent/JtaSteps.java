package dev.curfew.internal.idempotent;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import dev.curfew.idempotency.Step;
import dev.curfew.internal.scope.AbstractScope;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import org.jspecify.annotations.Nullable;

/** Commits a {@code @Step} with its result, or gives a retry the stored one. */
@Step(name = "", abandoned = "")
@Interceptor
@Priority(JtaKeys.PRIORITY + 1)
final class JtaSteps {
    private final Jta jta;

    JtaSteps(Jta jta) {
        this.jta = jta;
    }

    @AroundInvoke
    @Nullable
    Object around(InvocationContext method) throws Exception {
        JtaAttempt attempt = JtaAttempt.current();
        if (attempt == null || attempt.inStep) {
            AbstractScope scope = AbstractScope.find();
            if (attempt == null && scope != null && scope.root().keyedWork() != null) {
                throw new Misuse("A reactive @Idempotent method can have no @Step.");
            }
            return method.proceed();
        }
        String name = method.getInterceptorBinding(Step.class).name();
        if (!attempt.isHere() || attempt.joined > 0) {
            throw new Misuse("The @Step " + name + " commits, so it must be called on the thread of the"
                    + " @Idempotent method, and from no @Transactional method.");
        }
        JavaType type = jta.json.constructType(method.getMethod().getGenericReturnType());
        try {
            if (attempt.passed() == attempt.steps.size()) {
                commit(attempt, name, type, method);
            }
            attempt.rollBack(); // For a retry: what led up to the step was committed with it.
            attempt.begin();
            String stored = attempt.steps.name(attempt.passed());
            if (!stored.equals(name)) {
                throw new Misuse("An earlier try committed the step " + stored + " here, and not " + name + ".");
            }
            Object result = jta.json.readValue(attempt.steps.result(attempt.passed()), type);
            attempt.pass(1);
            return result;
        } catch (Exception failure) {
            attempt.doom();
            throw failure;
        }
    }

    private void commit(JtaAttempt attempt, String name, JavaType type, InvocationContext method) throws Exception {
        Object result;
        attempt.inStep = true;
        try {
            result = method.proceed();
        } finally {
            attempt.inStep = false;
        }
        if (!attempt.flush()) {
            throw new Misuse("The @Step " + name + " has returned, but its transaction can only roll back.");
        }
        Steps next = attempt.steps.plus(name, asJson(name, type, result));
        if (attempt.save(attempt.saving(next, name, jta.settings.giveUpAfter()))) {
            attempt.commit();
            attempt.steps = next;
            return;
        }
        attempt.rollBack();
        KeyRow stored = attempt.read();
        if (stored == null || stored.abandoned() || new Steps(stored.steps()).size() <= attempt.passed()) {
            throw JtaKeys.CONFLICT;
        }
        attempt.steps = new Steps(stored.steps()); // Another try was first, so this one goes on with that result.
    }

    /** Nothing may commit that a retry could not read again. */
    private String asJson(String name, JavaType type, @Nullable Object result) {
        try {
            String json = result == null ? "null" : jta.json.writerFor(type).writeValueAsString(result);
            jta.json.readValue(json, type);
            return json;
        } catch (JsonProcessingException e) {
            throw new Misuse("The result of the @Step " + name + " cannot be written as JSON and read again.", e);
        }
    }
}
