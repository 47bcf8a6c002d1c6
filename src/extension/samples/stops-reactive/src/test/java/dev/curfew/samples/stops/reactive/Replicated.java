package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.Postgres;

/** A server whose commits wait for a standby. It lasts as long as the test run. */
final class Replicated {
    static final Postgres PRIMARY = Postgres.embedded("fsync=off");
    static final Postgres STANDBY = PRIMARY.standby();

    static {
        PRIMARY.reconfigure("synchronous_standby_names", "*");
        eventually()
                .pollInSameThread()
                .until(() -> PRIMARY.superuser()
                        .column("SHOW synchronous_standby_names")
                        .contains("*"));
    }

    private Replicated() {}
}
