package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Timeout;
import dev.curfew.samples.grpc.generated.Waiter;
import io.quarkus.grpc.GrpcService;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;

@GrpcService
public class WaiterService implements Waiter {
    @Inject
    WaitingRoom room;

    @Override
    public Uni<Timeout> await(Nap nap) {
        return room.enter();
    }
}
