/** For tests against real processes and sockets: start the packaged jar, hang up, and look into PostgreSQL. */
package dev.curfew.testing;
