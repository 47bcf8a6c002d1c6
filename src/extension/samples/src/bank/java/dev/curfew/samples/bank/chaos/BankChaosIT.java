package dev.curfew.samples.bank.chaos;

import org.junit.jupiter.api.Test;

/**
 * The system properties: {@code chaos.requests} for each test, {@code chaos.seed}, and {@code chaos.stops=false} for a
 * control in which every caller is patient.
 */
class BankChaosIT {
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int REQUESTS = Integer.getInteger("chaos.requests", 1500);
    private static final boolean STOPS = Boolean.parseBoolean(System.getProperty("chaos.stops", "true"));

    @Test
    void directly() {
        assertTheBankStaysSound(false);
    }

    @Test
    void throughPgBouncer() {
        assertTheBankStaysSound(true);
    }

    private static void assertTheBankStaysSound(boolean pooled) {
        try (var bank = new Bank(pooled);
                var client = new Client(bank.service().port())) {
            bank.service().start();
            new ChaosRun(bank, client, SEED, STOPS).assertSoundThrough(REQUESTS);
        }
    }
}
