package dev.curfew.samples.bank;

public record Rate(String tenant, int basisPoints) {}
