package dev.curfew.samples.bank.chaos;

import dev.curfew.testing.Patience;
import dev.curfew.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** Looks for what the work has left behind, in Postgres and in the pools. No caller may be active meanwhile. */
final class PoolCheck {
    private final Bank bank;
    private final Client client;
    private final Findings findings;

    /** How many connections were in use at once, and what each call saw. */
    private record Census(int connections, List<Result> results) {
        boolean isFull() {
            return connections == Bank.POOL_SIZE && results.stream().allMatch(result -> result.status() == 200);
        }

        @Override
        public String toString() {
            return "%s of %s connections; failed: %s"
                    .formatted(
                            connections,
                            Bank.POOL_SIZE,
                            results.stream()
                                    .filter(result -> result.status() != 200)
                                    .limit(3)
                                    .toList());
        }
    }

    PoolCheck(Bank bank, Client client, Findings findings) {
        this.bank = bank;
        this.client = client;
        this.findings = findings;
    }

    /** A stock pool learns that a connection is dead by failing a request on it, so this uses them all until none is. */
    void awaitRecovery() {
        if (!comesTrue(() -> census().isFull())) {
            findings.add("The pool did not come back in full after a restart", census());
        }
    }

    void checkNothingIsLeft() {
        awaitNone("A backend is still busy", """
                SELECT pid, state, wait_event, query FROM pg_stat_activity
                WHERE datname = current_database() AND backend_type = 'client backend'
                  AND pid <> pg_backend_pid() AND state <> 'idle'""");
        awaitNone("An advisory lock is still held", "SELECT pid, objid FROM pg_locks WHERE locktype = 'advisory'");
        Census census = census();
        census.results().forEach(result -> new AnswerCheck(findings).check(result, false));
        if (!census.isFull()) {
            findings.add("The pool does not serve its full size", census);
            return;
        }
        bank.pooler().stream()
                .flatMap(pooler -> pooler.timeoutsOnServerConnections(Bank.POOL_SIZE).stream())
                .filter(timeout -> !timeout.equals("0"))
                .forEach(timeout -> findings.add("A timeout is left on one of the pooler's connections", timeout));
    }

    private void awaitNone(String kind, String sql) {
        if (!comesTrue(() -> bank.database().rows(sql).isEmpty())) {
            findings.add(kind, bank.database().rows(sql));
        }
    }

    /** Holds calls at a lock until each has a connection of its own. The last one is kept for another operation. */
    private Census census() {
        TestDatabase.Hold gate = bank.database().hold("LOCK TABLE gate");
        var calls = new ArrayList<CompletableFuture<Result>>();
        int connections;
        try (gate) {
            stall(calls, Call.Endpoint.CONNECTION, Bank.POOL_SIZE - 1);
            stall(calls, Call.Endpoint.LAST_CONNECTION, 1);
            connections = bank.database().stalled();
        }
        return new Census(
                connections, calls.stream().map(CompletableFuture::join).toList());
    }

    /** Adds calls, and waits until all are at the lock or one has failed. */
    private void stall(List<CompletableFuture<Result>> calls, Call.Endpoint endpoint, int more) {
        for (int i = 0; i < more; i++) {
            calls.add(client.send(Call.probe(endpoint), 0));
        }
        comesTrue(() -> calls.stream().anyMatch(CompletableFuture::isDone)
                || bank.database().stalled() == calls.size());
    }

    private static boolean comesTrue(BooleanSupplier condition) {
        try {
            Patience.eventually().pollInSameThread().until(condition::getAsBoolean);
            return true;
        } catch (ConditionTimeoutException never) {
            return false;
        }
    }
}
