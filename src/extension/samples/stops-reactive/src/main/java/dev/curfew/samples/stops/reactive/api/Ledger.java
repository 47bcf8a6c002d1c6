package dev.curfew.samples.stops.reactive.api;

import dev.curfew.deadline.NoDeadline;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.function.Supplier;

/** Runs work that a stop must not cut. */
@ApplicationScoped
public class Ledger {
    @NoDeadline
    public Uni<Void> exempt(Supplier<Uni<Void>> work) {
        return work.get();
    }
}
