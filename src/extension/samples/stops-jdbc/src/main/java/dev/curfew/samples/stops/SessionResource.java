package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.jboss.resteasy.reactive.RestQuery;

/** Changes the state of a connection, and puts it back in {@code finally}. */
@Path("session")
public class SessionResource {
    public enum State {
        SEARCH_PATH("SET search_path = tenant, public", "RESET search_path"),
        SET_CONFIG(
                "SELECT set_config('search_path', 'tenant, public', false)",
                "SELECT set_config('search_path', '\"$user\", public', false)"),
        LOCK("SELECT pg_advisory_lock(2)", "SELECT pg_advisory_unlock(2)"),
        LISTEN("LISTEN news", "UNLISTEN news"),
        LEFT_BY_FUNCTION("SELECT pg_advisory_lock(2)", "SELECT leave_tenant()"),
        ALL_BY_FUNCTION("SELECT enter_tenant()", "SELECT leave_tenant()");

        private final String enter;
        private final String leave;

        State(String enter, String leave) {
            this.enter = enter;
            this.leave = leave;
        }
    }

    @Inject
    Transactions transactions;

    @GET
    public void use(
            @RestQuery Run run, @RestQuery State state, @RestQuery boolean transaction, @RestQuery boolean pause)
            throws Exception {
        run.follow(() -> transactions.requiredIf(transaction, () -> {
            try (Connection connection = single().connect()) {
                Db.execute(connection, state.enter);
                try {
                    if (pause) {
                        run.pause();
                    } else {
                        Db.execute(connection, Db.SLOW);
                    }
                } finally {
                    Db.execute(connection, state.leave);
                }
            }
        }));
    }

    @GET
    @Path("reset-in-transaction")
    public void resetInTransaction(@RestQuery Run run) throws Exception {
        run.follow(() -> {
            try (Connection connection = single().connect()) {
                Db.execute(connection, State.SEARCH_PATH.enter);
                Db.execute(connection, State.LISTEN.enter);
                try {
                    connection.setAutoCommit(false);
                    Db.execute(connection, State.SEARCH_PATH.leave);
                    run.pause();
                    connection.commit();
                } finally {
                    connection.setAutoCommit(true);
                    Db.execute(connection, State.LISTEN.leave);
                }
            }
        });
    }

    @GET
    @Path("state")
    public String state() throws SQLException {
        return single().execute(
                        "SELECT concat_ws(' listening to ', current_setting('search_path'), (SELECT min(c) FROM pg_listening_channels() c))");
    }

    @GET
    @Path("wipe")
    public void wipe() throws SQLException {
        single().execute("RESET ALL; UNLISTEN *; SELECT pg_advisory_unlock_all()");
    }

    private static Db single() {
        return Db.valueOf("single");
    }
}
