package dev.curfew.deadline;

import java.util.Locale;

/** Where a request is spending its time. A 504 names the stage in which the time ran out. */
public enum Stage {
    ARRIVAL,
    AUTHENTICATION,
    BODY,
    HANDLER,
    QUEUE,
    DATABASE,
    DOWNSTREAM;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
