package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Sleeper;
import dev.curfew.samples.grpc.generated.Timeout;
import dev.curfew.samples.grpc.generated.Waiter;
import io.quarkus.grpc.GrpcClient;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** REST endpoints of a service that also speaks gRPC. */
@Path("/front")
public class FrontResource {
    @GrpcClient("sleeper")
    Waiter waiter;

    @GrpcClient("stale")
    Sleeper stale;

    @Inject
    Naps naps;

    @GET
    @Path("wait")
    public Uni<Long> await() {
        return waiter.await(Nap.getDefaultInstance()).map(Timeout::getMillis);
    }

    /** The stub's configured deadline counts from when the stub was made. */
    @GET
    @Path("stale")
    public Uni<Long> stale() {
        return stale.sleep(Nap.newBuilder().setSeconds(0.1).build()).map(Timeout::getMillis);
    }

    @GET
    @Path("nap")
    public Uni<Long> nap(@RestQuery double seconds) {
        return naps.take(Nap.newBuilder().setSeconds(seconds).build()).map(Timeout::getMillis);
    }
}
