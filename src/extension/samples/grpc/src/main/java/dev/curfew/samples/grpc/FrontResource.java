package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Sleeper;
import dev.curfew.samples.grpc.generated.Timeout;
import dev.curfew.samples.grpc.generated.Waiter;
import dev.curfew.samples.grpc.generated.WaiterGrpc;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.quarkus.grpc.GlobalInterceptor;
import io.quarkus.grpc.GrpcClient;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.TimeUnit;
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

    @Inject
    @GlobalInterceptor
    Instance<ClientInterceptor> global;

    private volatile Uni<String> left = Uni.createFrom().item("none");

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

    /** Leaves a call behind, to a server that never answers. The stub's deadline is later than the request's. */
    @GET
    @Path("leave")
    public void leave(@RestQuery int port) {
        var channel = ManagedChannelBuilder.forAddress("127.0.0.1", port)
                .usePlaintext()
                .build();
        var call = WaiterGrpc.newFutureStub(channel)
                .withInterceptors(global.stream().toArray(ClientInterceptor[]::new))
                .withDeadlineAfter(2, TimeUnit.SECONDS)
                .await(Nap.getDefaultInstance());
        left = Uni.createFrom()
                .future(call)
                .map(answer -> "OK")
                .onFailure()
                .recoverWithItem(
                        failure -> Status.fromThrowable(failure).getCode().name())
                .eventually(channel::shutdownNow);
    }

    @GET
    @Path("left")
    public Uni<String> left() {
        return left;
    }
}
