package dev.curfew.policy;

import dev.curfew.deadline.NoDeadline;
import io.micrometer.core.annotation.Timed;
import io.opentelemetry.instrumentation.annotations.WithSpan;
import io.smallrye.mutiny.Multi;
import jakarta.annotation.security.PermitAll;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import org.jboss.logging.MDC;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.RestMulti;
import org.jboss.resteasy.reactive.multipart.FileUpload;

/** Plain Quarkus features, beside the policy. */
@Path("/ordinary")
public class OrdinaryResource {
    @POST
    @Path("form")
    public String form(@RestForm String name) {
        return name;
    }

    @POST
    @Path("upload")
    public long upload(@RestForm FileUpload file) {
        return file.size();
    }

    @POST
    @Path("webhook")
    @NoDeadline
    public int webhook(String body) {
        return body.length();
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @NoDeadline
    public Multi<Long> events() {
        return Multi.createFrom().ticks().every(Duration.ofMillis(100)).select().first(4);
    }

    @GET
    @Path("stream")
    @Produces(MediaType.APPLICATION_JSON)
    public RestMulti<Integer> stream() {
        return RestMulti.fromMultiData(Multi.createFrom().items(1, 2))
                .status(206)
                .header("X-Own", "yes")
                .build();
    }

    @GET
    @Path("open")
    @PermitAll
    @Timed("ordinary.open")
    @WithSpan
    public String open() {
        return String.valueOf(MDC.get("requestId"));
    }

    @GET
    @Path("missing")
    public String missing() {
        throw new NotFoundException("There is no lamp.");
    }
}
