/** The one error type, which anything may throw and which callers see as problem+json. */
package dev.curfew.problem;
