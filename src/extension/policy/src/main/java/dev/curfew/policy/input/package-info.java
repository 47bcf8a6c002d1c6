/** Strict input: what the framework would coerce, drop or misread is refused with a 400 that names it. */
package dev.curfew.policy.input;
