package dev.curfew.policy;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.specification.RequestSpecification;
import jakarta.inject.Inject;
import java.util.List;
import org.junit.jupiter.api.Test;

@QuarkusTest
@QuarkusTestResource(Rig.Lifecycle.class)
class OrdinaryQuarkusTest {
    @Inject
    MeterRegistry metrics;

    private static RequestSpecification customer() {
        return given().auth().oauth2(Rig.CALLER.token());
    }

    @Test
    void formsAndUploadsWorkWithinTheBodyLimit() {
        customer()
                .formParam("name", "a lamp")
                .post("/ordinary/form")
                .then()
                .statusCode(200)
                .body(equalTo("a lamp"));
        customer()
                .multiPart("file", "f", new byte[50_000])
                .post("/ordinary/upload")
                .then()
                .statusCode(200)
                .body(equalTo("50000"));
        customer()
                .multiPart("file", "f", new byte[70_000])
                .post("/ordinary/upload")
                .then()
                .statusCode(413);
    }

    @Test
    void streamsWorkAndOneWithNoDeadlineIgnoresItsHeader() {
        customer()
                .get("/ordinary/stream")
                .then()
                .statusCode(206)
                .header("X-Own", "yes")
                .body(equalTo("[1,2]"));
        for (String timeout : List.of("150", "0", "soon")) {
            customer()
                    .header("X-Request-Timeout-Ms", timeout)
                    .get("/ordinary/events")
                    .then()
                    .statusCode(200)
                    .body(containsString("data:3"));
        }
    }

    @Test
    void aBrowserCanReadARefusal() {
        given().header("Origin", "https://app.example")
                .header("X-Request-Timeout-Ms", 0)
                .get("/ordinary/open")
                .then()
                .statusCode(504)
                .header("Access-Control-Allow-Origin", "https://app.example");
    }

    @Test
    void anOpenEndpointSaysSoAndHasItsOwnMeterAndTheRequestId() {
        given().header("X-Request-Id", "in-my-log")
                .get("/ordinary/open")
                .then()
                .statusCode(200)
                .body(equalTo("in-my-log"));
        assertThat(metrics.get("ordinary.open").timer().count()).isPositive();
        var paths = given().get("/q/openapi?format=json").jsonPath();
        assertThat(paths.<Object>get("paths.'/ordinary/open'.get.security")).isNull();
        assertThat(paths.<Object>get("paths.'/ordinary/missing'.get.security")).isNotNull();
    }

    @Test
    void theApplicationsWordsOnA404ReachTheCaller() {
        customer().get("/ordinary/missing").then().statusCode(404).body("detail", equalTo("There is no lamp."));
        customer()
                .get("/ordinary/nowhere")
                .then()
                .statusCode(404)
                .body("detail", equalTo("There is no such endpoint."));
    }
}
