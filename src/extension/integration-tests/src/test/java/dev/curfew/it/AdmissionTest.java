package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class AdmissionTest extends RuntimeTest {
    @Test
    void aLoopThatCannotKeepUpRefusesWhatHasADeadlineAndNothingElse() {
        Vertx vertx = Vertx.vertx();
        HttpClient client = vertx.createHttpClient(new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                // A starved client would otherwise pass for one that does not read.
                .setHttp2ConnectionWindowSize(1 << 30));
        Function<String, Future<Integer>> get = path -> client.request(HttpMethod.GET, CALLER.port(), "127.0.0.1", path)
                .compose(request -> request.putHeader("Authorization", "Bearer " + CALLER.token())
                        .putHeader("X-Request-Timeout-Ms", "300")
                        .send())
                .map(response -> response.statusCode());
        var untimed = new ConcurrentLinkedQueue<Future<Integer>>();
        try {
            // Three times what one loop can do.
            long load = vertx.setPeriodic(20, timer -> {
                if (untimed.stream().filter(answer -> !answer.isComplete()).count() > 35) {
                    return; // On a starved machine, the backlog would outlast the test.
                }
                var unused = Stream.generate(() -> get.apply("/busy/timed"))
                        .limit(11)
                        .toList();
                untimed.add(get.apply("/busy/untimed"));
            });
            eventually().until(() -> count("curfew.refusals", "operation", "busy", "reason", "cpu") >= 200);
            vertx.cancelTimer(load);

            eventually().until(() -> untimed.stream().allMatch(Future::isComplete));
            assertThat(untimed).extracting(Future::result).containsOnly(200);
            eventually()
                    .until(() -> CALLER.get("/busy/timed").timeoutMs(300).send().status() == 200);
        } finally {
            vertx.close().toCompletionStage().toCompletableFuture().join();
        }
    }
}
