package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Marked;
import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Timeout;
import io.quarkus.grpc.GrpcService;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import java.io.Serializable;

/** Names another interface before the generated one. */
@GrpcService
public class MarkedService implements Serializable, Marked {
    @Inject
    Naps naps;

    @Override
    public Uni<Timeout> sleep(Nap nap) {
        return naps.take(nap);
    }
}
