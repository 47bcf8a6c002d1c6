package dev.curfew.deadline;

import static java.util.Objects.requireNonNull;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@code Uni} that fails when a scope is over, and cancels the one behind it. It subscribes on the calling thread. */
final class BoundUni<T> extends AbstractUni<T> {
    /** Hibernate Reactive logs an error if it is cancelled in mid-flush, but not if its statement fails. */
    private static final long UNWIND_NANOS = 100_000_000;

    private final Scope scope;
    private final Uni<T> work;

    BoundUni(Scope scope, Uni<T> work) {
        this.scope = scope;
        this.work = work;
    }

    @Override
    public void subscribe(UniSubscriber<? super T> subscriber) {
        var link = new Link(subscriber);
        subscriber.onSubscribe(link);
        if (scope.listen(link)) {
            AbstractUni.subscribe(work, link);
        } else {
            link.onFailure(requireNonNull(scope.reasonToStop()));
        }
    }

    private final class Link implements UniSubscriber<T>, UniSubscription, Scope.Listener {
        private final UniSubscriber<? super T> subscriber;
        private final AtomicBoolean done = new AtomicBoolean();
        // Each of onSubscribe and cancelWork sets one of these and then reads the other, so at least one sees both.
        private volatile @Nullable UniSubscription upstream;
        private volatile boolean cancelled;

        Link(UniSubscriber<? super T> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public io.smallrye.mutiny.Context context() {
            return subscriber.context();
        }

        @Override
        public void onSubscribe(UniSubscription subscription) {
            upstream = subscription;
            if (cancelled) {
                subscription.cancel();
            }
        }

        @Override
        public void onItem(@Nullable T item) {
            if (finish()) {
                subscriber.onItem(item);
            }
        }

        @Override
        public void onFailure(Throwable failure) {
            if (finish()) {
                subscriber.onFailure(failure);
            }
        }

        @Override
        public void stop(Problem reason) {
            if (scope.unwindsByItself()) {
                scope.after(UNWIND_NANOS, () -> abandon(reason));
            } else {
                abandon(reason);
            }
        }

        private void abandon(Problem reason) {
            if (finish()) {
                cancelWork();
                subscriber.onFailure(reason);
            }
        }

        @Override
        public void cancel() {
            if (!finish()) {
                return;
            }
            if (scope.unwindsByItself() && scope.isBinding() && scope.reasonToStop() != null) {
                scope.after(UNWIND_NANOS, this::cancelWork);
            } else {
                cancelWork();
            }
        }

        private void cancelWork() {
            cancelled = true;
            UniSubscription subscription = upstream;
            if (subscription != null) {
                subscription.cancel();
            }
        }

        private boolean finish() {
            scope.forget(this);
            return done.compareAndSet(false, true);
        }
    }
}
