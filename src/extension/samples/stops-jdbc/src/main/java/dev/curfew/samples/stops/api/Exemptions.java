package dev.curfew.samples.stops.api;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.deadline.Scope;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.function.Supplier;

/** The ways to run work that a stop does not reach. */
@ApplicationScoped
public class Exemptions {
    public enum Way {
        ANNOTATION,
        INHERITED,
        RUNNABLE,
        SUPPLIER,
        UNI
    }

    @ApplicationScoped
    static class Marked {
        @NoDeadline
        void run(Runnable work) {
            work.run();
        }
    }

    static class Base {
        void run(Runnable work) {
            work.run();
        }
    }

    @ApplicationScoped
    @NoDeadline
    static class Heir extends Base {}

    @Inject
    Heir heir;

    @Inject
    Marked marked;

    void run(Way way, Runnable work) {
        Supplier<String> supplier = () -> {
            work.run();
            return "value";
        };
        switch (way) {
            case ANNOTATION -> marked.run(work);
            case INHERITED -> heir.run(work);
            case RUNNABLE -> Scope.unbounded(work);
            case SUPPLIER -> requireValue(Scope.unbounded(supplier));
            case UNI ->
                requireValue(
                        Scope.unbounded(Uni.createFrom().item(supplier)).await().indefinitely());
        }
    }

    private static void requireValue(String returned) {
        if (!"value".equals(returned)) {
            throw new IllegalStateException("The work's value was lost: " + returned);
        }
    }
}
