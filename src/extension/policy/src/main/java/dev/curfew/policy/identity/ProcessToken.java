package dev.curfew.policy.identity;

import java.util.UUID;

/** A service token with which this process can call itself. It is made at start and never leaves the machine. */
public final class ProcessToken {
    public static final String VALUE = UUID.randomUUID() + "-" + UUID.randomUUID();

    private ProcessToken() {}
}
