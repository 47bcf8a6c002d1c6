package dev.curfew.samples.chain.gateway;

import io.quarkus.logging.Log;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.ProcessingException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.client.Client;
import jakarta.ws.rs.client.ClientBuilder;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Calls a third party in each of the ways that there are. A failure is answered with its class and its cause's. */
@Path("/partner/{how}")
public class PartnerResource {
    @RegisterRestClient(configKey = "partner")
    public interface Partner {
        @GET
        String plain();

        @GET
        String quickQuote();

        @GET
        String hedged();

        @GET
        String withOwnHeaders(@HeaderParam("X-Request-Id") String id, @HeaderParam("X-Request-Timeout-Ms") int millis);

        @GET
        String secret();

        @GET
        Uni<String> later();

        default String quote() {
            return plain();
        }

        @GET
        @Retry(maxRetries = 2, jitter = 0)
        Uni<String> retried();
    }

    private final Client built = ClientBuilder.newClient();

    @RestClient
    Partner partner;

    @ConfigProperty(name = "next")
    String url;

    @GET
    public String call(String how) {
        try {
            return switch (how) {
                case "quick" -> partner.quickQuote();
                case "late" -> late();
                case "parallel" -> {
                    var first = partner.later().subscribeAsCompletionStage();
                    yield built.target(url).path("quick").request().get(String.class) + first.join();
                }
                case "own" -> partner.withOwnHeaders("mine", 200);
                case "hedged" -> partner.hedged();
                case "secret" -> partner.secret();
                case "retried" -> partner.retried().await().indefinitely();
                case "retried-here" -> retriedHere();
                case "built" -> built.target(url).request().get(String.class);
                default -> partner.plain();
            };
        } catch (ProcessingException failure) {
            return "failed for " + failure.getCause().getClass().getSimpleName();
        } catch (WebApplicationException refused) {
            return "status " + refused.getResponse().getStatus();
        }
    }

    private String late() {
        LockSupport.parkNanos(1_500_000_000);
        try {
            return partner.plain();
        } finally {
            Log.info("The late call has ended");
        }
    }

    @Retry(maxRetries = 2, jitter = 0)
    String retriedHere() {
        return partner.hedged();
    }
}
