package dev.curfew.internal.scope;

import io.vertx.core.Context;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.spi.context.storage.AccessMode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves code between Vert.x contexts, and so between scopes. */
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

    /** For work that a library resumes on the context of another request. Only the scope changes, and null hides it. */
    public static <T, E extends Exception> T under(@Nullable AbstractScope scope, ExemptScope.Block<T, E> block)
            throws E {
        ContextInternal outer = ContextInternal.current();
        if (outer == null || !outer.isDuplicate() || Objects.equals(scope, AbstractScope.of(outer))) {
            return block.run();
        }
        ContextInternal inner = outer.duplicate();
        overlay(inner, outer, scope);
        inner.beginDispatch();
        try {
            return block.run();
        } finally {
            inner.endDispatch(outer);
        }
    }

    /** Makes a new duplicate share all the locals of another but the scope. */
    static void overlay(ContextInternal inner, ContextInternal outer, @Nullable AbstractScope scope) {
        inner.putLocal(
                ContextInternal.LOCAL_MAP,
                AccessMode.CONCURRENT,
                new OverlayMap(outer.localContextData(), AbstractScope.KEY, scope));
    }
}
