package dev.curfew.samples.grpc;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.samples.grpc.generated.DerivedGrpc;
import dev.curfew.samples.grpc.generated.MarkedGrpc;
import dev.curfew.samples.grpc.generated.NamedGrpc;
import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.PlainGrpc;
import dev.curfew.samples.grpc.generated.Timeout;
import dev.curfew.testing.Http;
import dev.curfew.testing.Service;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EveryOperationIT {
    private final Service service = Build.CURFEW.service();
    private final ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", service.port())
            .usePlaintext()
            .build();

    @AfterEach
    void endWhatIsLeft() {
        channel.shutdownNow();
        Build.DB.terminate(Build.DB.backends("wait_event = 'PgSleep'"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"application/grpc", "application/grpc+proto", "application/grpc-web"})
    void aRestRequestThatClaimsToBeGrpcHasADeadline(String contentType) {
        Function<Integer, Http.Request> nap =
                seconds -> service.http().get("/front/nap?seconds=" + seconds).header("Content-Type", contentType);
        assertThat(Long.parseLong(nap.apply(0).send().expect(200).body()))
                .as("statement_timeout")
                .isPositive();
        nap.apply(90).timeoutMs(700).send().expect(504, "deadline-exceeded");
        eventually().until(() -> Build.DB.stalled() == 0);
    }

    @Test
    void aServicesAnnotationNamesAndLimitsAMethodThatItInherits() {
        Timeout timeout = NamedGrpc.newBlockingStub(channel).sleep(Nap.getDefaultInstance());
        assertThat(timeout.getMillis()).isBetween(200_000L, 330_000L);
        assertThat(service.log()).contains("patient-sleep").doesNotContain("named-sleep");
    }

    private Future<Timeout> sleep(String shape, double seconds) {
        Nap nap = Nap.newBuilder().setSeconds(seconds).build();
        return switch (shape) {
            case "another interface first" -> MarkedGrpc.newFutureStub(channel).sleep(nap);
            case "an inherited method" -> DerivedGrpc.newFutureStub(channel).sleep(nap);
            case "a base class" -> PlainGrpc.newFutureStub(channel).sleep(nap);
            default -> throw new IllegalArgumentException(shape);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"another interface first", "an inherited method", "a base class"})
    void aServiceHasADeadlineHoweverItsClassIsDeclared(String shape) throws Exception {
        assertThat(sleep(shape, 0).get().getMillis()).as("statement_timeout").isPositive();
        Future<Timeout> call = sleep(shape, 90);
        eventually().until(() -> Build.DB.stalled() == 1);
        call.cancel(true);
        eventually().until(() -> Build.DB.stalled() == 0);
    }
}
