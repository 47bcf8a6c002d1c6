package dev.curfew.internal.config;

/** Stops a build or a start in which a part of Quarkus or of a library is not where Curfew expects it. */
public final class MissingHook extends IllegalStateException {
    public MissingHook(String place) {
        super("Curfew does not fit this version of Quarkus or of a library: there is no " + place
                + ". Use the versions that its README names, or a newer Curfew.");
    }
}
