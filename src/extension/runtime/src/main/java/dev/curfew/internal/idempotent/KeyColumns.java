package dev.curfew.internal.idempotent;

import dev.curfew.internal.keys.KeyClient;
import dev.curfew.internal.keys.KeyTable;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Brings the table of keys to format 3, which only {@code @Idempotent} needs. */
@Singleton
final class KeyColumns {
    void add(@Observes @Priority(KeyTable.PRIORITY + 1) StartupEvent start, KeyClient client) {
        client.define(AttemptSql.UPGRADE);
    }
}
