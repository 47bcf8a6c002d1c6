package dev.curfew.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@code Uni} that a stop fails, and that cancels the one behind it. It subscribes on the calling thread. */
final class BoundUni<T> extends AbstractUni<T> {
    private final AbstractScope scope;
    private final Uni<T> work;

    /** A client's call fails at the stop. The application's own code is first given the chance to fail by itself. */
    private final boolean isCall;

    BoundUni(AbstractScope scope, Uni<T> work, boolean isCall) {
        this.scope = scope;
        this.work = work;
        this.isCall = isCall;
    }

    @Override
    public void subscribe(UniSubscriber<? super T> subscriber) {
        StopToken token = scope.token();
        if (token == null) {
            AbstractUni.subscribe(work, subscriber);
            return;
        }
        var relay = new Relay(subscriber, token);
        Lifecycle lifecycle = scope.lifecycle();
        lifecycle.beginWait(); // No cancel comes before the work has had its first turn.
        if (isCall) {
            token.listen(relay);
        } else {
            lifecycle.when(Lifecycle.Due.CANCEL, relay);
        }
        subscriber.onSubscribe(relay);
        Problem reason = isCall ? StopToken.reasonToStop(token) : null;
        if (reason == null) {
            AbstractUni.subscribe(work, relay);
        } else {
            // In a later turn, so that code which retries at once cannot keep the event loop from cancelling it.
            scope.context().runOnContext(later -> relay.onStop(reason));
        }
        if (!isCall) {
            lifecycle.endWait();
        }
    }

    private final class Relay implements UniSubscriber<T>, UniSubscription, StopToken.Listener, Runnable {
        private final UniSubscriber<? super T> subscriber;
        private final StopToken token;
        private final AtomicBoolean done = new AtomicBoolean();

        // Each of onSubscribe and cancelWork sets one of these and then reads the other, so at least one sees both.
        private volatile @Nullable UniSubscription upstream;
        private volatile boolean cancelled;

        Relay(UniSubscriber<? super T> subscriber, StopToken token) {
            this.subscriber = subscriber;
            this.token = token;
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
        public void run() {
            onStop(requireNonNull(scope.lifecycle().stopReason()));
        }

        @Override
        public void onStop(Problem reason) {
            if (finish()) {
                StopToken.reportFailure(token);
                cancelWork();
                subscriber.onFailure(reason);
            }
        }

        @Override
        public void cancel() {
            if (finish()) {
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
            boolean first = done.compareAndSet(false, true);
            if (first && isCall) {
                token.forget(this);
                scope.lifecycle().endWait();
            } else if (first) {
                scope.lifecycle().forget(this);
            }
            return first;
        }
    }
}
