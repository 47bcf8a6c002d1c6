package dev.curfew.settings;

/**
 * A part of the application that settings can switch off, declared as a bean. While it is off its endpoints answer
 * 404 and its migrations, in {@code db/<name>}, do not run.
 */
public record Part(String name, String javaPackage, boolean on) {}
