/** Fingerprints, the table of keys, and the statements that store a key with its write. */
package dev.curfew.internal.keys;
