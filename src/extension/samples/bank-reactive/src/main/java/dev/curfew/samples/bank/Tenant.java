package dev.curfew.samples.bank;

/** Each has a schema of its name. */
public enum Tenant {
    NORTH,
    SOUTH
}
