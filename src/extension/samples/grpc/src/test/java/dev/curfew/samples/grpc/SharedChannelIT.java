package dev.curfew.samples.grpc;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SharedChannelIT {
    /** More than the 200 resets in 30 s after which a Vert.x server closes a connection. */
    private static final int HANG_UPS = 300;

    private static final int AT_ONCE = 25;

    @ParameterizedTest
    @EnumSource
    void manyHangUpsFailNoBystander(Build build) {
        Http http = build.service().http();
        CompletableFuture<Answer> bystander = http.get("/front/wait").sendAsync();
        try {
            eventually().until(() -> arrivals(http) == 1);
            for (int gone = 0; gone < HANG_UPS && !bystander.isDone(); gone += AT_ONCE) {
                List<Wire> callers = Stream.generate(http.get("/front/wait")::open)
                        .limit(AT_ONCE)
                        .toList();
                int expected = 1 + gone + AT_ONCE;
                eventually().until(() -> bystander.isDone() || arrivals(http) >= expected);
                callers.forEach(Wire::close);
            }
        } finally {
            http.request("DELETE", "/waiting-room").send().expect(204);
        }
        bystander.join().expect(200);
    }

    private static int arrivals(Http http) {
        return Integer.parseInt(http.get("/waiting-room").send().body());
    }

    @ParameterizedTest
    @EnumSource
    void aStubWhoseConfiguredDeadlineHasLongPassedStillWorks(Build build) {
        for (int call = 0; call < 3; call++) {
            build.service().http().get("/front/stale").timeoutMs(60_000).send().expect(200);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStubsOwnDeadlineEndsACallThatOutlastsTheAnswer(Build build) throws IOException {
        Http http = build.service().http();
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            eventually()
                    .until(() -> http.get("/front/leave?port=" + silent.getLocalPort())
                                    .timeoutMs(1500)
                                    .send()
                                    .status()
                            == 204);

            assertThat(http.get("/front/left").send().expect(200).body()).isEqualTo("DEADLINE_EXCEEDED");
        }
    }
}
