package dev.curfew.it;

import static dev.curfew.testing.Patience.eventually;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.SqlConnection;
import jakarta.inject.Inject;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of the runtime through the probes. Each must leave every connection idle and back in the pool. */
public abstract class RuntimeTest {
    @Inject
    protected MeterRegistry metrics;

    @Inject
    Pool pool;

    /** The pool opens connections on demand, so this asks for all at once. It fails if one has leaked. */
    @BeforeEach
    void fillThePool() {
        var all = Stream.generate(pool::getConnection).limit(Rig.POOL).toList();
        try {
            eventually().until(() -> all.stream().allMatch(Future::isComplete));
        } finally {
            all.forEach(lent -> lent.onSuccess(SqlConnection::close));
        }
        eventually().until(() -> connections("idle") == Rig.POOL && connections("busy") == 0);
    }

    @AfterEach
    void leavesEveryConnectionIdle() {
        Rig.NETWORK.rule((link, toServer, chunk) -> {});
        eventually().until(() -> Rig.DB.backends("state <> 'idle'").isEmpty());
        fillThePool();
    }

    protected double connections(String state) {
        return metrics.get("curfew.db.connections").tag("state", state).gauge().value();
    }

    protected long requests(String... tags) {
        return metrics.find("curfew.requests").tags(tags).timers().stream()
                .mapToLong(Timer::count)
                .sum();
    }

    protected double count(String counter, String... tags) {
        return metrics.find(counter).tags(tags).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
