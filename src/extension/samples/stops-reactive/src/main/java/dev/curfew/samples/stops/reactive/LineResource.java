package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Bulkhead;
import org.eclipse.microprofile.rest.client.annotation.RegisterProvider;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestFilter;

/** Work that waits in a line, and is started from another request's context. */
@Path("/line")
public class LineResource {
    @Singleton
    static class Narrow {
        @Inject
        Pool pool;

        @Asynchronous
        @Bulkhead(1)
        CompletionStage<String> pass(int gate) {
            pool.query("SELECT pass_gate(" + gate + ")").executeAndAwait();
            return CompletableFuture.completedFuture("passed");
        }
    }

    /** Holds every call until a request hands the token over, as the filter of an OIDC client does. */
    public static class SharedToken implements ResteasyReactiveClientRequestFilter {
        static volatile CompletableFuture<Void> token = new CompletableFuture<>();

        @Override
        public void filter(ResteasyReactiveClientRequestContext call) {
            call.suspend();
            var unused = token.thenRun(call::resume);
        }
    }

    @RegisterRestClient(configKey = "partner")
    @RegisterProvider(SharedToken.class)
    interface SignedPartner {
        @GET
        @Path("/partner/{id}")
        Uni<String> read(@RestPath String id);
    }

    @Inject
    Narrow narrow;

    @Inject
    Journal journal;

    @Inject
    Waits waits;

    @RestClient
    SignedPartner partner;

    @GET
    @Path("bulkhead")
    public CompletionStage<String> bulkhead(@RestQuery int gate, @RestQuery String id) {
        CompletionStage<String> passed = narrow.pass(gate);
        journal.add(id, "in line for " + gate);
        return passed;
    }

    @GET
    @Path("call")
    public CompletionStage<String> call(@RestQuery String id) {
        CompletionStage<String> answer = partner.read(id).subscribeAsCompletionStage();
        journal.add(id, "in line");
        return answer;
    }

    @GET
    @Path("token")
    public Uni<Void> token(@RestQuery String id) {
        CompletableFuture<Void> awaited = SharedToken.token;
        SharedToken.token = new CompletableFuture<>();
        awaited.complete(null);
        return waits.timer(id);
    }
}
