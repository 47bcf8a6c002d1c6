package dev.curfew.deadline;

import io.vertx.core.Context;
import io.vertx.core.impl.ContextInternal;
import org.jspecify.annotations.Nullable;

/** Internal: moves code between Vert.x contexts, and so between scopes. */
public final class Contexts {
    private Contexts() {}

    /** Runs the action on that context, and on this thread unless this is another context's event loop. */
    public static void resume(@Nullable Context home, Runnable action) {
        if (!(home instanceof ContextInternal target) || target.equals(ContextInternal.current())) {
            action.run();
        } else if (Context.isOnEventLoopThread() && !target.nettyEventLoop().inEventLoop()) {
            target.runOnContext(now -> action.run());
        } else {
            target.dispatch(action);
        }
    }
}
