package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Named;
import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Timeout;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;

public abstract class NamedBase implements Named {
    @Inject
    Naps naps;

    @Override
    public Uni<Timeout> sleep(Nap nap) {
        return naps.take(nap);
    }
}
