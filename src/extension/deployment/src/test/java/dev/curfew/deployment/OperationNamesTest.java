package dev.curfew.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Deadline;
import dev.curfew.deadline.Jobs;
import dev.curfew.deadline.Mode;
import dev.curfew.deadline.NoDeadline;
import dev.curfew.deadline.Scope;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OperationNamesTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(
                    SalesReportResource.class,
                    RetiredResource.class,
                    AnnotatedResource.class,
                    Quotes.class,
                    QuotesBase.class,
                    QuotesResource.class))
            .overrideConfigKey("quarkus.http.test-port", "0")
            .overrideConfigKey("retired", "yes")
            .overrideRuntimeConfigKey("curfew.operations.sales-report-by-month.p99", "10s")
            .overrideRuntimeConfigKey("curfew.operations.retired-get.p99", "10s")
            .overrideRuntimeConfigKey("curfew.operations.stock-count.limit", "300s")
            .setLogRecordPredicate(line -> line.getLoggerName().startsWith("dev.curfew"))
            .assertLogRecords(lines -> assertThat(
                            lines.stream().map(line -> line.getMessage() + Arrays.toString(line.getParameters())))
                    .anyMatch(line -> line.matches(".*none for [^;]*stock-export.*"))
                    .filteredOn(line -> line.contains("has no effect"))
                    .singleElement()
                    .asString()
                    .contains("QuotesBase#helper"));

    @Path("/sales")
    public static class SalesReportResource {
        @GET
        public long byMonth() {
            return Scope.current().timeLeft().toSeconds();
        }
    }

    @Path("/retired")
    @EndpointDisabled(name = "retired", stringValue = "yes")
    public static class RetiredResource {
        @GET
        public String get() {
            return "";
        }
    }

    @Path("/annotated")
    @Deadline(name = "Stock", limit = "200s")
    public static class AnnotatedResource {
        @GET
        public long count() {
            return Scope.current().timeLeft().toSeconds();
        }

        @GET
        @Path("other")
        public long other() {
            return count();
        }

        @GET
        @Path("export")
        @NoDeadline
        public void export() {}

        @GET
        @Path("watched")
        @Deadline(mode = Mode.OBSERVE)
        public long watched() {
            return count();
        }
    }

    @Path("/quotes")
    public interface Quotes {
        @GET
        long latest();
    }

    public abstract static class QuotesBase implements Quotes {
        @Override
        @Deadline(limit = "200s")
        public long latest() {
            return helper();
        }

        @Deadline(limit = "1s")
        long helper() {
            return Scope.current().timeLeft().toSeconds();
        }
    }

    public static class QuotesResource extends QuotesBase {}

    @TestHTTPResource
    URI root;

    @Inject
    Jobs jobs;

    private HttpResponse<String> get(String path, String timeoutMs) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(root.resolve(path))
                                .header("X-Request-Timeout-Ms", timeoutMs)
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void aMethodHasTheLimitThatIsSetUnderItsName() throws Exception {
        assertThat(Long.parseLong(get("/sales", "999000").body())).isBetween(1L, 30L);
        assertThat(get("/sales", "0").statusCode()).isEqualTo(504);
    }

    @Test
    void aClassGivesItsMethodsTheirNameAndWhatTheyLeaveOpen() throws Exception {
        assertThat(Long.parseLong(get("/annotated", "999000").body())).isBetween(201L, 300L);
        assertThat(Long.parseLong(get("/annotated/other", "999000").body())).isBetween(100L, 200L);
        assertThat(get("/annotated/watched", "0").statusCode()).isEqualTo(200);
    }

    @Test
    void anAnnotationMayStandBetweenTheInterfaceAndTheResource() throws Exception {
        assertThat(Long.parseLong(get("/quotes", "999000").body())).isBetween(100L, 200L);
    }

    @Test
    void aDisabledEndpointMayHaveSettingsButIsNoOperation() throws Exception {
        assertThat(get("/retired", "0").statusCode()).isEqualTo(404);
    }

    @Test
    void aJobKeepsTheRequestIdOfItsStarter() {
        List<String> ids = jobs.run("outer", () -> {
                    String outer = Scope.current().requestId();
                    return Uni.createFrom()
                            .completionStage(jobs.runBlocking(
                                    "inner", () -> Scope.current().requestId()))
                            .map(inner -> List.of(outer, inner));
                })
                .toCompletableFuture()
                .join();
        assertThat(ids.get(1)).isEqualTo(ids.get(0));
    }

    @Test
    void thereIsNoEndpointForKeysUnlessTheyAreUsed() throws Exception {
        assertThat(get("/outcomes", "9000").statusCode()).isEqualTo(404);
    }
}
