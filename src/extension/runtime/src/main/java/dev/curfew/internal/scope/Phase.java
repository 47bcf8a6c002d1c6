package dev.curfew.internal.scope;

/**
 * Where a scope with a deadline is in its life. To the application, a stop is a statement or call that fails.
 *
 * <pre>
 * RUNNING ──── stop ────► STOPPED ── failure ──► CLEANING_UP ── time up ──► OVERDUE ── method ended ──► LAPSED
 *    │                                                ▲
 *    └─ failure ──► WINDING_DOWN ──────── stop ───────┘
 *
 * A normal answer takes RUNNING and WINDING_DOWN straight to LAPSED.
 * </pre>
 */
enum Phase {
    /** Work runs under the request's budget. */
    RUNNING,
    /** The budget has ended a call a margin early. The code is cleaning up already, and may still answer in time. */
    WINDING_DOWN,
    /** The deadline has passed or the caller has left, and the code has yet to find out. Its next step fails. */
    STOPPED,
    /** The code has had its failure. New work runs under the clean-up budget. */
    CLEANING_UP,
    /** That is spent too. Everything fails until the method has ended. */
    OVERDUE,
    /** Nothing is bound any more. */
    LAPSED;

    enum Event {
        ANSWER,
        STOP,
        /** The code has been given a failure of ours, its {@code Uni} has been cancelled, or it has ended after the stop. */
        FAILURE,
        TIME_UP,
        METHOD_ENDED
    }

    /** An event that means nothing in this phase leaves it as it is. */
    Phase after(Event event) {
        return switch (event) {
            case ANSWER -> this == RUNNING || this == WINDING_DOWN ? LAPSED : this;
            case STOP -> this == RUNNING ? STOPPED : this == WINDING_DOWN ? CLEANING_UP : this;
            case FAILURE -> this == RUNNING ? WINDING_DOWN : this == STOPPED ? CLEANING_UP : this;
            case TIME_UP -> this == CLEANING_UP ? OVERDUE : this;
            case METHOD_ENDED -> this == OVERDUE ? LAPSED : this;
        };
    }
}
