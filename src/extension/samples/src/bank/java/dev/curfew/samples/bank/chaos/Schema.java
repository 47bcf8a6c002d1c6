package dev.curfew.samples.bank.chaos;

import dev.curfew.testing.TestDatabase;
import java.util.List;

/** The bank's tables. The views are slow, so that a stop can land inside a statement and between a cursor's pages. */
final class Schema {
    static final List<String> TENANTS = List.of("NORTH", "SOUTH");
    static final int ACCOUNTS = 24;
    static final long OPENING_BALANCE = 1_000_000;
    static final long MONEY = ACCOUNTS * OPENING_BALANCE;

    private Schema() {}

    static void create(TestDatabase database) {
        database.execute("""
                CREATE TABLE gate ();
                CREATE VIEW connection_state AS SELECT
                    current_setting('search_path') AS search_path,
                    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS advisory_locks
                FROM (SELECT count(*) FROM gate) passed
                """);
        for (String tenant : TENANTS) {
            database.execute("""
                    CREATE SCHEMA %1$s;
                    SET search_path TO %1$s;
                    CREATE TABLE account (id int PRIMARY KEY, tenant text NOT NULL, balance bigint NOT NULL);
                    CREATE TABLE entry (
                        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
                        reference text NOT NULL, account int NOT NULL, amount bigint NOT NULL);
                    CREATE TABLE attempt (reference text NOT NULL);
                    CREATE VIEW statement AS SELECT * FROM account WHERE pg_sleep(0.001) IS NOT NULL;
                    CREATE VIEW valuation AS SELECT * FROM account WHERE (SELECT pg_sleep(0.015) IS NOT NULL);
                    CREATE VIEW rate AS SELECT '%1$s'::text AS tenant, 125 AS basis_points FROM pg_sleep(0.05);
                    INSERT INTO account SELECT id, '%1$s', %3$s FROM generate_series(1, %2$s) id
                    """.formatted(tenant, ACCOUNTS, OPENING_BALANCE));
        }
    }
}
