package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.TestDatabase;

/** A server with a synchronous standby. */
final class Primary {
    private final Postgres server = Postgres.embedded("fsync=off");

    Primary() {
        server.standby();
        require("*", "sync");
    }

    TestDatabase newDatabase() {
        return server.newDatabase();
    }

    /** Until it is closed, every commit waits. */
    TestDatabase.Hold withoutStandby() {
        require("absent", "async");
        return () -> {
            require("*", "sync");
            // The waiting commits go on at the standby's next reply, which this brings about.
            server.superuser().execute("SELECT pg_logical_emit_message(true, 'test', '')");
        };
    }

    private void require(String standbys, String state) {
        server.reconfigure("synchronous_standby_names", standbys);
        eventually()
                .until(() -> server.superuser()
                        .column("SELECT sync_state FROM pg_stat_replication")
                        .contains(state));
    }
}
