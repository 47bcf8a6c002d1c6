package dev.curfew.internal.client;

import dev.curfew.problem.Problem;

/** What the caller is told of a downstream that has failed it. */
public final class DownstreamErrors {
    public static final Problem REJECTED =
            new Problem(502, "downstream-rejected", "A service that this one needs gave an unexpected answer.");

    static final Problem UNAVAILABLE =
            Problem.unavailable("downstream-unavailable", "A service that this one needs is not available.");

    private DownstreamErrors() {}
}
