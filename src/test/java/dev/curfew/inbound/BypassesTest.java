package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.mutiny.sqlclient.Pool;
import jakarta.enterprise.inject.Instance;
import java.net.http.HttpClient;
import org.junit.jupiter.api.Test;

class BypassesTest {
    record HoldsThePool(Instance<Pool> pool) {}

    record HoldsAClient(HttpClient client) {}

    @Test
    void aClientWithoutDeadlinesIsRefusedWithWhatToUse() {
        assertThatThrownBy(() -> Bypasses.check(HoldsThePool.class))
                .hasMessageContainingAll("HoldsThePool", "Database");
        assertThatThrownBy(() -> Bypasses.check(HoldsAClient.class)).hasMessageContaining("Downstream");
    }
}
