package dev.curfew.settings;

/** A package of the application that settings can switch off, declared as a bean. Its endpoints then answer 404. */
public record OptionalService(String name, String javaPackage, boolean on) {}
