package dev.curfew.samples.keys.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.samples.keys.KeysContract;
import org.junit.jupiter.api.Test;

class ReactiveKeysIT extends KeysContract {
    @Test
    void aWriteThroughThePlainPoolIsRefused() {
        assertRefused(post("/pool", "ok"), "a write on a second connection");
        assertThat(rig.payments(name)).isZero();
    }
}
