package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.it.Rig.PODS;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.HttpProxy;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A downstream of several pods behind a balancer of connections. */
@QuarkusTest
class PodsTest extends RuntimeTest {
    private final List<HttpProxy> pods =
            Stream.generate(() -> new HttpProxy(0)).limit(3).toList();

    @BeforeEach
    void allAreWell() {
        pods.forEach(pod -> pod.rule(call -> call.after(5, later -> later.answer(200, "{}"))));
        PODS.ports.clear();
        PODS.ports.addAll(List.of(pods.get(0).port(), pods.get(1).port()));
    }

    @AfterEach
    void stop() {
        pods.forEach(HttpProxy::close);
    }

    private static long succeeding(int atOnce) {
        return Stream.generate(CALLER.request("POST", "/probe/call/pods")::sendAsync).limit(atOnce).toList().stream()
                .filter(call -> call.join().status() == 200)
                .count();
    }

    @ParameterizedTest
    @ValueSource(strings = {"frozen", "broken", "overloaded"})
    void aSickPodLosesItsConnectionsToTheOthers(String state) {
        HttpProxy sick = pods.get(2);
        PODS.ports.add(sick.port());
        eventually().until(() -> succeeding(12) == 12 && !sick.seen().isEmpty());

        sick.rule(state.equals("frozen") ? call -> {} : call -> call.answer(503, "{\"code\":\"" + state + "\"}"));

        assertThat(LongStream.range(0, 100).map(i -> succeeding(4)).sum()).isGreaterThanOrEqualTo(392);
        assertThat(sick.seen()).hasSizeLessThan(40);
    }

    @Test
    void aNewPodGetsCalls() {
        succeeding(12);
        PODS.ports.add(pods.get(2).port());

        eventually().until(() -> succeeding(4) == 4 && pods.get(2).seen().size() > 20);
    }
}
