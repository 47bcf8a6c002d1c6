package dev.curfew.internal.idempotent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import dev.curfew.deadline.Jobs;
import dev.curfew.idempotency.Step;
import dev.curfew.internal.keys.KeyClient;
import dev.curfew.internal.keys.KeyTable;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.Operations.Takes;
import dev.curfew.internal.telemetry.Meters;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Hands the last step's result of a key that nobody has finished to that step's {@code abandoned} method. */
@Singleton
final class AbandonedKeys {
    private static final Logger LOG = Logger.getLogger(AbandonedKeys.class);
    private static final String GIVE_UP = "give-up-key";

    /** The service's limit may be shorter than the method's calls take, and it would then fail for ever. */
    private static final String LIMIT = "60s";

    /** So that one that hangs holds up no other, and all together leave threads and connections to the requests. */
    private static final int AT_A_TIME = 8;

    private final Jta jta;
    private final Jobs jobs;
    private final KeyClient client;
    private final Meters meters;
    private final Map<String, Method> methods = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private final ObjectMapper publicJson;
    private volatile double oldestSeconds;

    AbandonedKeys(Jta jta, Jobs jobs, KeyClient client, Meters meters) {
        this.jta = jta;
        this.jobs = jobs;
        this.client = client;
        this.meters = meters;
        this.publicJson =
                jta.json.copy().registerModule(new SimpleModule().setSerializerModifier(new OnlyPublicMembers()));
    }

    void declare(Class<?> bean) {
        for (Method step : bean.getDeclaredMethods()) {
            Step declared = step.getAnnotation(Step.class);
            if (declared != null && !step.isSynthetic()) {
                Class<?>[] result =
                        step.getReturnType() == void.class ? new Class<?>[0] : new Class<?>[] {step.getReturnType()};
                try {
                    Method abandoned = bean.getDeclaredMethod(declared.abandoned(), result);
                    abandoned.setAccessible(true);
                    methods.put(declared.name(), abandoned);
                } catch (NoSuchMethodException e) {
                    throw new IllegalStateException("The build has found this method.", e);
                }
            }
        }
    }

    void start(@Observes @Priority(KeyTable.PRIORITY + 3) StartupEvent start, Operations operations) {
        meters.gauge("curfew.keys.oldest.unfinished.seconds", () -> oldestSeconds);
        jobs.every(
                Duration.ofSeconds(5),
                "watch-keys",
                () -> client.rows(AttemptSql.UNFINISHED).invoke(this::watch));
        if (!methods.isEmpty()) {
            operations.declare(GIVE_UP, Map.of("limit", LIMIT), Takes.OWN_LIMIT);
            jobs.inBatches(Duration.ofSeconds(1), "find-abandoned-keys", this::takeOne);
        }
    }

    private void watch(List<@Nullable String[]> unfinished) {
        oldestSeconds = unfinished.stream()
                .mapToDouble(row -> Double.parseDouble(requireNonNull(row[1])))
                .max()
                .orElse(0);
        for (@Nullable String[] row : unfinished) {
            String step = requireNonNull(row[0]);
            if ("true".equals(row[2]) && !methods.containsKey(step) && logged.add(step)) {
                LOG.errorf(
                        "Keys are unfinished after the @Step %s, which this service does not have. They are kept until it does.",
                        step);
            }
        }
    }

    /** Yields whether there may be more. */
    private Uni<Boolean> takeOne() {
        if (running.size() >= AT_A_TIME) {
            return Uni.createFrom().item(false);
        }
        return client.rows(AttemptSql.GIVE_UP, String.join(",", methods.keySet()))
                .map(rows -> {
                    for (@Nullable String[] row : rows) {
                        String id = requireNonNull(row[0]);
                        if (running.add(id)) {
                            jobs.runBlocking(
                                            GIVE_UP,
                                            () -> giveUp(
                                                    UUID.fromString(id),
                                                    UUID.fromString(row[1]),
                                                    new Steps(requireNonNull(row[2]))))
                                    .whenComplete((ended, failure) -> running.remove(id));
                        }
                    }
                    return !rows.isEmpty();
                });
    }

    /** Returns false if another replica was first. */
    private boolean giveUp(UUID id, UUID fingerprint, Steps steps) throws Exception {
        AbstractScope scope = AbstractScope.current();
        String step = steps.name(steps.size() - 1);
        var attempt = new JtaAttempt(jta, scope, id, fingerprint, true);
        attempt.steps = steps;
        attempt.pass(steps.size());
        attempt.inStep = true;
        scope.keyedWork(attempt);
        try {
            attempt.begin();
            Response response = invoke(requireNonNull(methods.get(step)), steps.result(steps.size() - 1));
            boolean alive = attempt.flush();
            StoredAnswer answer = answerOf(response);
            if (!alive || !answer.isFinal()) {
                throw new IllegalStateException(
                        "The abandoned method of the @Step " + step + " has answered " + answer.status()
                                + (alive ? ", which ends no key." : ", but its transaction can only roll back."));
            } else if (!attempt.save(attempt.saving(answer))) {
                return false;
            }
            attempt.commit();
            meters.counter("curfew.keys.abandoned", "step", step).run();
            return true;
        } finally {
            scope.keyedWork(null);
            attempt.rollBack();
        }
    }

    private Response invoke(Method method, String result) throws Exception {
        Object[] arguments = method.getParameterCount() == 0
                ? new Object[0]
                : new Object[] {jta.json.readValue(result, jta.json.constructType(method.getGenericParameterTypes()[0]))
                };
        try (var bean = Arc.container().instance(method.getDeclaringClass(), Any.Literal.INSTANCE)) {
            return (Response) method.invoke(bean.get(), arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception own ? own : e;
        }
    }

    /** There is no request, and so no writer of the endpoint's. */
    private StoredAnswer answerOf(Response response) throws IOException {
        Object entity = response.getEntity();
        Map<String, List<String>> headers = new HashMap<>(response.getStringHeaders());
        if (entity != null && response.getMediaType() == null) {
            headers.put(
                    HttpHeaders.CONTENT_TYPE,
                    List.of((entity instanceof String ? MediaType.TEXT_PLAIN : MediaType.APPLICATION_JSON)
                            + ";charset=UTF-8"));
        }
        Buffer body = AnswerBody.of(jta.settings, out -> {
            if (entity instanceof String text) {
                out.write(text.getBytes(UTF_8));
            } else if (entity != null) {
                publicJson.writeValue(out, entity);
            }
        });
        return new StoredAnswer(response.getStatus(), headers, body, false);
    }

    /** There is no caller whose roles, and no endpoint whose view, could allow a member that depends on either. */
    private static final class OnlyPublicMembers extends BeanSerializerModifier {
        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> all) {
            return all.stream()
                    .filter(member -> (member.getViews() == null || member.getViews().length == 0) && !isSecure(member))
                    .collect(Collectors.toList());
        }

        /** Jackson gives a member the annotations of its field and its getter together. */
        private static boolean isSecure(BeanPropertyWriter member) {
            try {
                return member.getAnnotation(Class.forName("io.quarkus.resteasy.reactive.jackson.SecureField")
                                .asSubclass(Annotation.class))
                        != null;
            } catch (ClassNotFoundException noJackson) {
                return false;
            }
        }
    }
}
