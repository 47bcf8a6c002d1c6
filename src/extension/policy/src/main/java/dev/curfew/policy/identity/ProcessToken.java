package dev.curfew.secret;

import java.util.UUID;

/** The service token with which this process calls itself. It is made at start and never leaves the machine. */
public final class ProcessToken {
    public static final String VALUE = UUID.randomUUID() + "-" + UUID.randomUUID();

    private ProcessToken() {}
}
