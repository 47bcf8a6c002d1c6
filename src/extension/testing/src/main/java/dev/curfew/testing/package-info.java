/**
 * Real parts for tests and the benchmark: PostgreSQL, the packaged jar, tokens, an HTTP client and faulty networks.
 * Nothing here knows the shop, and nothing outlives the JVM.
 */
package dev.curfew.testing;
