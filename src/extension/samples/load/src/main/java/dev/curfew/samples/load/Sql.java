package dev.curfew.samples.load;

/** What both database clients run. */
final class Sql {
    /** Reads a table of one row, so that a lock can hold it up. */
    static final String SLEEP = "SELECT 1 FROM one_row, pg_sleep($1)";

    static final String STEP = "INSERT INTO checkouts (id, step) SELECT $1, $2 FROM pg_sleep($3)";
    static final String RUN = "INSERT INTO job_runs (job) VALUES ($1)";

    private Sql() {}
}
