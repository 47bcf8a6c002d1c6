package dev.curfew.deadline;

/** What Curfew does to an operation. Idempotency keys work in every mode. */
public enum Mode {
    /** Nothing is stopped or measured. */
    OFF,
    /** Nothing is stopped or refused. What would have been is counted. */
    OBSERVE,
    ENFORCE
}
