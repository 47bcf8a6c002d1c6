package dev.curfew.samples.bank;

/** What a connection has on it when it comes from the pool. */
public record ConnectionState(String searchPath, long advisoryLocks) {}
