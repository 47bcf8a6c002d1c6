package dev.curfew.deadline;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.ExemptScope;
import dev.curfew.internal.scope.ExemptUni;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * The request, or the run of a job, that the calling code works for. Curfew's clients and the stock ones obey it by
 * themselves, so most code never needs it. Quarkus carries it to worker threads and virtual threads, and any thread may
 * use it.
 */
public interface Scope {
    /** Fails outside a request or job. */
    static Scope current() {
        return AbstractScope.current();
    }

    /**
     * Runs the block on this thread with no deadline, as a method marked {@link NoDeadline} does. It must do its work
     * before it returns: for a {@code Uni}, use {@link #unbounded(Uni)}.
     */
    static <T> T unbounded(Supplier<T> block) {
        return ExemptScope.call(false, block::get);
    }

    /** The same, for a block with no result. */
    static void unbounded(Runnable block) {
        unbounded(() -> {
            block.run();
            return true;
        });
    }

    /** The same, for all that the {@code Uni} does once it is subscribed to. No stop cancels it. */
    static <T> Uni<T> unbounded(Uni<T> work) {
        return new ExemptUni<>(work, false);
    }

    /** Zero once the deadline has passed or the caller has gone. With no deadline, and after a normal answer, a year. */
    Duration timeLeft();

    /** Throws if the time is up or the caller has gone. Call it between the steps of long work of your own. */
    void check();

    /** Brings any client's {@code Uni} under the deadline: at a stop it is cancelled, and this one fails. */
    <T> Uni<T> bound(Uni<T> work);

    /** Adds a member to any 5xx that this request ends with, such as the id of what it has created so far. */
    void note(String member, Object value);

    /** The name of who is signed in. If nobody is, the request ends with a 401. */
    String caller();

    /** The caller's {@code X-Request-Id}, or one that was made up. Log lines have it in their MDC as requestId. */
    String requestId();
}
