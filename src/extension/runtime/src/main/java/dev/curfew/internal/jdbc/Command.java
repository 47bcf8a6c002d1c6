package dev.curfew.internal.jdbc;

import dev.curfew.internal.sql.SqlTraits;
import java.sql.SQLException;

/** Something that the driver is about to send, and whose answer it waits for. */
abstract class Command {
    interface Action {
        void run() throws SQLException;
    }

    interface Source<T> {
        T get() throws SQLException;
    }

    final SqlTraits sql;

    /** Whether the driver sends a BEGIN ahead of it, if no transaction is open. */
    final boolean begins;

    /** Whether it can take a {@link Preamble} along. */
    final boolean carries;

    Command(SqlTraits sql, boolean begins, boolean fitsAhead) {
        this.sql = sql;
        this.begins = begins;
        this.carries = fitsAhead && sql.isPlain();
    }

    /** One that can be sent only once. */
    static Command of(SqlTraits sql, boolean begins, Action action) {
        return new Command(sql, begins, false) {
            @Override
            void send(boolean mayBeRepeated) throws SQLException {
                action.run();
            }
        };
    }

    /** @param mayBeRepeated whether a failure may be followed by a second try */
    abstract void send(boolean mayBeRepeated) throws SQLException;

    /** False if sending it uses up its input. */
    boolean isRepeatable() {
        return false;
    }

    /** Ends a rollback that has been done already. */
    void pretend() throws SQLException {
        send(false);
    }
}
