package dev.curfew.internal.reactive;

import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.spi.metrics.PoolMetrics;
import io.vertx.core.spi.metrics.VertxMetrics;
import io.vertx.sqlclient.PoolOptions;
import org.jspecify.annotations.Nullable;

/** Feeds the {@code sql_pool_*} meters that a stock pool would. */
final class StockMeters {
    private final @Nullable PoolMetrics<Object> metrics;
    private final Use unmetered = new Use();

    @SuppressWarnings("unchecked") // It is only ever given back its own objects.
    StockMeters(Vertx vertx, PoolOptions options) {
        VertxMetrics all = ((VertxInternal) vertx).metricsSPI();
        metrics = all == null
                ? null
                : (PoolMetrics<Object>) all.createPoolMetrics("sql", options.getName(), options.getMaxSize());
    }

    Use newUse() {
        return metrics == null ? unmetered : new Use();
    }

    /** One lease. */
    final class Use {
        private volatile @Nullable Object timing;

        void asked() {
            if (metrics != null) {
                timing = metrics.submitted();
            }
        }

        void refused() {
            if (metrics != null) {
                metrics.rejected(timing);
            }
        }

        void lent() {
            if (metrics != null) {
                timing = metrics.begin(timing);
            }
        }

        void returned() {
            if (metrics != null) {
                metrics.end(timing, true);
            }
        }
    }
}
