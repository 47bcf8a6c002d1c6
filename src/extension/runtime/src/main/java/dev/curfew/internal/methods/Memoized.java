package dev.curfew.internal.methods;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.scope.ExemptUni;
import dev.curfew.internal.scope.Stops;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.groups.UniMemoize;
import io.smallrye.mutiny.operators.AbstractUni;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** What {@code Uni.memoize()} returns in the application's classes. Its loader works for many callers. */
public final class Memoized<T> extends UniMemoize<T> {
    private Memoized(AbstractUni<T> loader) {
        super(loader);
    }

    /** The build puts a call of this in place of each call of {@code memoize()}. */
    public static <T> UniMemoize<T> of(Uni<T> loader) {
        return loader instanceof AbstractUni<T> known ? new Memoized<>(known) : loader.memoize();
    }

    /** The build passes what {@code Cache.get} and {@code getAsync} return through this. */
    public static <T> Uni<T> cached(Uni<T> load) {
        return new ExemptUni<>(load, true);
    }

    /** A failure of our making is not kept, since without Curfew there would have been none. */
    @Override
    public Uni<T> until(BooleanSupplier invalidated) {
        var current = new AtomicReference<>(super.until(invalidated));
        Uni<T> load = Uni.createFrom().deferred(() -> {
            Uni<T> memo = requireNonNull(current.get());
            return memo.onFailure(failure -> Stops.isStopOrOverload(Stops.causeOf(failure)))
                    .invoke(() -> current.compareAndSet(memo, super.until(invalidated)));
        });
        return new ExemptUni<>(load, true);
    }
}
