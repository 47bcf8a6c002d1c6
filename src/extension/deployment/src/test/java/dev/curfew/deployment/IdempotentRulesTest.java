package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.idempotency.Step;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.Index;
import org.jboss.jandex.MethodInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdempotentRulesTest {
    interface Described {
        @Idempotent
        void onTheInterface();
    }

    static class Misuses implements Described {
        @Override
        public void onTheInterface() {}

        @GET
        @Idempotent
        void read() {}

        @Idempotent
        static void shared() {}

        @Idempotent
        @NonBlocking
        void onTheLoop() {}

        @Idempotent
        Uni<String> noTransaction() {
            return Uni.createFrom().item("");
        }

        @Idempotent
        Multi<String> stream() {
            return Multi.createFrom().empty();
        }

        @Idempotent
        CompletionStage<String> future() {
            return new CompletableFuture<>();
        }

        @Idempotent
        void suspended(@Suspended AsyncResponse later) {}

        @Idempotent
        @Transactional(Transactional.TxType.REQUIRES_NEW)
        void apart() {}

        @Step(name = "a", abandoned = "giveUp")
        @Transactional(Transactional.TxType.NOT_SUPPORTED)
        void stepApart() {}

        @Step(name = "a", abandoned = "giveUp")
        String otherResult() {
            return "";
        }

        @Step(name = "a", abandoned = "giveUp")
        Uni<String> reactiveStep() {
            return Uni.createFrom().item("");
        }

        @Step(name = "taken", abandoned = "giveUp")
        void sameName() {}

        @Step(name = "a,b", abandoned = "giveUp")
        void oddName() {}

        @Step(name = "a", abandoned = "guarded")
        void guardedEnd() {}

        Response giveUp() {
            return Response.ok().build();
        }

        @RolesAllowed("admin")
        Response guarded() {
            return Response.ok().build();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "onTheInterface, on the method that runs",
        "read, is for writes",
        "shared, static",
        "onTheLoop, may block",
        "noTransaction, must be @WithTransaction",
        "stream, a stream or a future",
        "future, a stream or a future",
        "suspended, must return its answer",
        "apart, is REQUIRES_NEW",
        "stepApart, is NOT_SUPPORTED",
        "otherResult, Response giveUp(java.lang.String)",
        "reactiveStep, must block",
        "sameName, as another step has",
        "oddName, needs a name",
        "guardedEnd, needs @PermitAll"
    })
    void aMisuseFailsTheBuildWithItsReason(String name, String reason) throws IOException {
        ClassInfo bean = Index.singleClass(Misuses.class);
        MethodInfo own = bean.firstMethod(name);
        MethodInfo declared =
                requireNonNullElse(Index.singleClass(Described.class).firstMethod(name), own);

        assertThatThrownBy(() -> {
                    if (own.hasDeclaredAnnotation(Step.class)) {
                        IdempotentRules.checkStep(own, new HashSet<>(Set.of("taken")), Index.of(Misuses.class));
                    } else {
                        IdempotentRules.endpoint(own, declared, bean);
                    }
                })
                .hasMessageContainingAll("Curfew", "IdempotentRulesTest", reason);
    }

    static class Base<T> {
        @Idempotent
        void create(T thing) {}
    }

    static class Overriding extends Base<String> {
        @Override
        void create(String thing) {}
    }

    @Test
    void anOverrideThatLosesTheAnnotationFailsTheBuild() throws IOException {
        Index index = Index.of(Base.class, Overriding.class);

        assertThatThrownBy(() -> IdempotentRules.requireNoOverride(
                        index.getClassByName(Base.class).firstMethod("create"), index))
                .hasMessageContaining("Overriding");
    }
}
