package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Sleeper;
import dev.curfew.samples.grpc.generated.SleeperGrpc;
import dev.curfew.samples.grpc.generated.Timeout;
import io.quarkus.grpc.GrpcClient;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** The first link of a chain from HTTP through gRPC to Postgres. */
@Path("/chain")
public class ChainResource {
    @GrpcClient
    Sleeper sleeper;

    @GrpcClient("sleeper")
    SleeperGrpc.SleeperBlockingStub blocking;

    private static Nap nap(double seconds) {
        return Nap.newBuilder().setSeconds(seconds).build();
    }

    @GET
    @Path("reactive")
    public Uni<Long> reactive(@RestQuery double seconds) {
        return sleeper.sleep(nap(seconds)).map(Timeout::getMillis);
    }

    @GET
    @Path("blocking")
    public long blocking(@RestQuery double seconds) {
        return blocking.sleepBlocking(nap(seconds)).getMillis();
    }

    @GET
    @Path("stream")
    public Uni<Long> stream(@RestQuery double seconds) {
        return sleeper.doze(nap(seconds)).collect().last().map(Timeout::getMillis);
    }
}
