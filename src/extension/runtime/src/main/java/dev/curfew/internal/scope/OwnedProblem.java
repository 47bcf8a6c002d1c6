package dev.curfew.internal.scope;

import dev.curfew.problem.Problem;

/** The reason why one request or job was stopped. Shared work can carry it to another, which must not be answered with it. */
final class OwnedProblem extends Problem {
    /** Stands for the scope. A cache may keep a failure for long, so it is not the scope itself. */
    final transient Object owner;

    final Problem original;

    OwnedProblem(Problem original, Object owner) {
        super(original);
        this.original = original;
        this.owner = owner;
    }
}
