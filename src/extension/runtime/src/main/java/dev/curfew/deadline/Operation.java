package dev.curfew.deadline;

/** An endpoint or a background job, by the name that it has in settings, metrics and logs. */
public record Operation(String name, long limitMs) {}
