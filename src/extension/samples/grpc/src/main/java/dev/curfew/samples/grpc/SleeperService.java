package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Sleeper;
import dev.curfew.samples.grpc.generated.Timeout;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;

/** Sleeps in Postgres, and says what its statement's timeout was. */
@io.quarkus.grpc.GrpcService
public class SleeperService implements Sleeper {
    @Inject
    Naps naps;

    @Override
    public Uni<Timeout> sleep(Nap nap) {
        return naps.take(nap);
    }

    @Override
    @Blocking
    public Uni<Timeout> sleepBlocking(Nap nap) {
        return Uni.createFrom().item(naps.take(nap).await().indefinitely());
    }

    @Override
    public Multi<Timeout> doze(Nap nap) {
        return Multi.createFrom().range(0, 3).onItem().transformToUniAndConcatenate(turn -> naps.take(nap));
    }
}
