package dev.curfew.methods;

import dev.curfew.problem.Problem;

/** Carries our reason to stop through Fault Tolerance, whose retries end on it and whose breakers do not count it. */
public final class Stopped extends RuntimeException {
    Stopped(Problem reason) {
        super(reason.summary(), reason, false, false);
    }
}
