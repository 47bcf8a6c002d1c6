package dev.curfew.policy.database;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/** Keeps a migration from holding up the replicas that are serving, and from leaving anything half done. */
record MigrationGuard(boolean pooled, long endNanos) implements Callback {
    /** Every request on a table waits behind a migration that waits for it. */
    private static final String LOCK_TIMEOUT = "200ms";

    /** A replica that freezes in mid-migration would keep its locks. */
    private static final String IDLE_TIMEOUT = "5s";

    /** An extension that was there before may lie in a schema that the URL does not name. */
    private static final String SEE_EXTENSIONS = """
            SELECT set_config('search_path', concat_ws(', ', current_setting('search_path'), string_agg(extnamespace::regnamespace::text, ', ')), %s)
            FROM pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace""";

    /** What a failed or killed CREATE INDEX CONCURRENTLY leaves, which IF NOT EXISTS would take for done. */
    private static final String DROP_INVALID_INDEXES = """
            SELECT 'DROP INDEX CONCURRENTLY IF EXISTS ' || indexrelid::regclass FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
            WHERE NOT indisvalid AND relkind = 'i' AND relnamespace = quote_ident(current_schema())::regnamespace
                AND indrelid NOT IN (SELECT relation FROM pg_stat_progress_create_index JOIN pg_locks USING (pid) WHERE relation IS NOT NULL)""";

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_VALIDATE || event == Event.BEFORE_EACH_MIGRATE;
    }

    @Override
    public void handle(Event event, Context context) {
        try (Statement sql = context.getConnection().createStatement()) {
            long leftMs = Math.max(1, (endNanos - System.nanoTime()) / 1_000_000);
            if (event == Event.BEFORE_VALIDATE) {
                // Only a migration outside a transaction is recorded as failed. It gets another try.
                sql.execute(
                        "DO $$ BEGIN DELETE FROM flyway_schema_history WHERE NOT success; EXCEPTION WHEN undefined_table THEN END $$");
            } else if (!context.getConnection().getAutoCommit()) {
                sql.execute("SET LOCAL statement_timeout = " + leftMs + "; SET LOCAL lock_timeout = '" + LOCK_TIMEOUT
                        + "';" + " SET LOCAL idle_in_transaction_session_timeout = '" + IDLE_TIMEOUT + "'; "
                        + SEE_EXTENSIONS.formatted(true));
            } else if (pooled) {
                throw new ConfigurationException(
                        "The migration " + context.getMigrationInfo().getScript()
                                + " cannot run in a transaction, and so not through a pooler. Set "
                                + DatabaseSecrets.MIGRATION_URL + " to a URL that leads straight to PostgreSQL.");
            } else {
                // No lock timeout: a concurrent build blocks nobody, and must wait for older transactions.
                sql.execute("SET statement_timeout = " + leftMs + "; " + SEE_EXTENSIONS.formatted(false));
                dropInvalidIndexes(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void dropInvalidIndexes(Statement sql) throws SQLException {
        List<String> drops = new ArrayList<>();
        try (ResultSet rows = sql.executeQuery(DROP_INVALID_INDEXES)) {
            while (rows.next()) {
                drops.add(rows.getString(1));
            }
        }
        for (String drop : drops) {
            sql.execute(drop);
        }
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public String getCallbackName() {
        return "guard";
    }
}
