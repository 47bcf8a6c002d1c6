/** An embedded PostgreSQL and throwaway keys for dev mode and tests; left out of the packaged jar. */
package dev.curfew.dev;
