package dev.curfew.samples.keys.orm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.samples.keys.KeysContract;
import dev.curfew.samples.keys.Rig;
import dev.curfew.testing.Answer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class OrmKeysIT extends KeysContract {
    @Test
    void aPrimitiveResultWorks() {
        assertReplay(
                post("/primitive", "ok").send().expect(200),
                post("/primitive", "ok").send());
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadWorks() {
        Answer first = post("/virtual", "ok").timeoutMs(20_000).send().expect(200);

        assertThat(first.body()).endsWith(" true");
        assertReplay(first, post("/virtual", "ok").send());
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void plainJdbcCommitsWithTheKeyOrNotAtAll() {
        assertReplay(
                post("/jdbc", "201").send().expect(201), post("/jdbc", "201").send());
        assertThat(rig.payments(name)).isEqualTo(1);

        fresh("/jdbc", "503").send().expect(503);
        assertThat(rig.payments(name)).isZero();
        post("/jdbc", "201").send().expect(201);
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void theMethodMayChangeItsSchemaAsATenantsConnectionDoes() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        try (var replica =
                rig.another().set("quarkus.datasource.jdbc.max-size", 1).start()) {
            caller = caller.via(replica.port());
            assertReplay(
                    post("/jdbc", "other-schema").send().expect(200),
                    post("/jdbc", "other-schema").send());
            assertThat(outcome("jdbc").text("state")).isEqualTo("completed");
        } finally {
            caller = rig.caller("caller");
        }
        assertThat(rig.payments(name)).isEqualTo(1);
    }

    @Test
    void aViolationStillReachesTheCodeThatCatchesIt() {
        rig.db.execute("CREATE UNIQUE INDEX ON payment (name) WHERE name = '" + name + "'");
        post("/unkeyed", "ok").send().expect(201);

        assertReplay(post("", "201").send().expect(409), post("", "201").send());
    }

    @Test
    void aCommitOfTheMethodsOwnIsRefused() {
        assertRefused(post("/own-commit", "ok"), "commit its transaction itself");
        assertThat(rig.payments(name)).isZero();
    }

    @Test
    void openApiHasTheHeaderAndItsAnswers() {
        JsonNode paths = rig.service
                .management()
                .get("/q/openapi?format=json")
                .send()
                .json()
                .get("paths");

        assertThat(paths.at("/~1payments/post/parameters/0").toString())
                .contains("Idempotency-Key", "\"required\":true");
        assertThat(paths.at("/~1payments/post/responses").toString())
                .contains("Idempotent-Replayed", "idempotency-key-reused");
        assertThat(paths.at("/~1payments~1entity/post/parameters/0").toString())
                .contains("Idempotency-Key")
                .doesNotContain("\"required\":true");
        assertThat(paths.at("/~1payments~1unkeyed").toString()).contains("post").doesNotContain("Idempot");
    }
}
