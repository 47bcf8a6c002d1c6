/** Connections of the Vert.x client, lent as a {@code ReactiveLease} to {@code Database} and to the stock pool alike. */
package dev.curfew.internal.reactive;
