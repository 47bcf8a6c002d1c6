/** Rules for text that come from HTTP and from Postgres. */
package dev.curfew.internal.text;
