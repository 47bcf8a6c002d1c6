package dev.curfew.deadline;

/** How much an operation matters when not everything can be served. A higher class goes first, and is refused last. */
public enum Criticality {
    SHEDDABLE,
    NORMAL,
    CRITICAL
}
