package dev.curfew.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.deadline.Deadline;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two resources inherit one method, and so its operation. The payment must not get the report's limit by that. */
class SharedNameTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(CrudResource.class, ReportResource.class, PaymentResource.class))
            .overrideConfigKey("quarkus.http.test-port", "0")
            .assertException(failure -> assertThat(failure)
                    .hasStackTraceContaining("the operation crud-create, but they differ in their @Deadline"));

    public abstract static class CrudResource {
        @POST
        public void create() {}
    }

    @Path("/reports")
    @Deadline(limit = "2s")
    public static class ReportResource extends CrudResource {}

    @Path("/payments")
    public static class PaymentResource extends CrudResource {}

    @Test
    void stopsTheStart() {
        throw new AssertionError("It has started.");
    }
}
