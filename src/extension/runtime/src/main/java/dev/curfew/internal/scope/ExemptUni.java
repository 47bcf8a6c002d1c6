package dev.curfew.internal.scope;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/** Subscribes in an {@link ExemptScope}, and hands the result over in the subscriber's own scope again. */
public final class ExemptUni<T> extends AbstractUni<T> {
    private final Uni<T> work;
    private final boolean shared;

    /** Shared work is subscribed to again if another caller's stop has failed it. */
    public ExemptUni(Uni<T> work, boolean shared) {
        this.work = work;
        this.shared = shared;
    }

    @Override
    public void subscribe(UniSubscriber<? super T> subscriber) {
        var relay = new Relay(subscriber);
        subscriber.onSubscribe(relay);
        relay.start();
    }

    private final class Relay implements UniSubscriber<T>, UniSubscription {
        private final UniSubscriber<? super T> subscriber;
        private final @Nullable AbstractScope waiter = AbstractScope.find();
        private final @Nullable Context home = Vertx.currentContext();
        private final SharedWorkRetry retrial = new SharedWorkRetry();
        private volatile @Nullable ExemptScope exempt;

        // Each of onSubscribe and cancel sets one of these and then reads the other, so at least one sees both.
        private volatile @Nullable UniSubscription upstream;
        private volatile boolean cancelled;

        Relay(UniSubscriber<? super T> subscriber) {
            this.subscriber = subscriber;
        }

        void start() {
            ExemptScope begun = ExemptScope.begin(shared);
            exempt = begun;
            if (begun == null) {
                AbstractUni.subscribe(work, this);
            } else {
                begun.within(() -> {
                    AbstractUni.subscribe(work, this);
                    return this;
                });
            }
        }

        @Override
        public io.smallrye.mutiny.Context context() {
            return subscriber.context();
        }

        @Override
        public void onSubscribe(UniSubscription subscription) {
            upstream = subscription;
            if (cancelled) {
                cancel();
            }
        }

        @Override
        public void onItem(@Nullable T item) {
            deliver(() -> subscriber.onItem(item));
        }

        @Override
        public void onFailure(Throwable failure) {
            if (!shared || !retrial.isDue(failure, waiter)) {
                deliver(() -> subscriber.onFailure(failure));
            } else if (home == null) {
                deliver(this::tryAgain);
            } else {
                home.runOnContext(later -> deliver(this::tryAgain)); // By then a cache has dropped the failure.
            }
        }

        private void tryAgain() {
            try {
                ExemptScope.checkBeforeAnotherTry();
            } catch (Problem own) {
                subscriber.onFailure(own);
                return;
            }
            start();
        }

        /** Shared work ends on the context of whoever began it, which is no place for another request's code. */
        private void deliver(Runnable result) {
            ExemptScope begun = exempt;
            Runnable ended = () -> {
                if (begun != null) {
                    begun.end();
                }
                if (!cancelled) {
                    result.run();
                }
            };
            if (waiter != null && (begun != null || !waiter.equals(AbstractScope.find()))) {
                Contexts.resume(home, ended);
            } else {
                ended.run();
            }
        }

        /** The application's own cancel goes through, unless a stop may be behind it or other callers may be waiting. */
        @Override
        public void cancel() {
            cancelled = true;
            ExemptScope begun = exempt;
            UniSubscription subscription = upstream;
            if (subscription != null && (begun == null || !(shared || begun.isParentStopping()))) {
                subscription.cancel();
                if (begun != null) {
                    begun.end();
                }
            }
        }
    }
}
