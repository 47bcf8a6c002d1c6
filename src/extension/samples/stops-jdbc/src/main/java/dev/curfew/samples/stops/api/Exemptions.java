package dev.curfew.samples.stops.api;

import dev.curfew.deadline.NoDeadline;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** The ways to run work that a stop does not reach. */
@ApplicationScoped
public class Exemptions {
    public enum Way {
        ANNOTATION
    }

    @ApplicationScoped
    static class Marked {
        @NoDeadline
        void run(Runnable work) {
            work.run();
        }
    }

    @Inject
    Marked marked;

    void run(Way way, Runnable work) {
        switch (way) {
            case ANNOTATION -> marked.run(work);
        }
    }
}
