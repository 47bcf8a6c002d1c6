/** Optional, strict rules for a service's tokens, input, errors, database and traces. They apply by being on the class path. */
package dev.curfew.policy;
