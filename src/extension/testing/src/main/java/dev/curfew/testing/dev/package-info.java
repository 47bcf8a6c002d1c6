/** An embedded PostgreSQL and throwaway keys, for dev mode and {@code @QuarkusTest}. */
package dev.curfew.testing.dev;
