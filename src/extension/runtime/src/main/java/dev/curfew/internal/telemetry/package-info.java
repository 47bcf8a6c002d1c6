/** Meters and spans, which go nowhere unless the application has Micrometer or OpenTelemetry. */
package dev.curfew.internal.telemetry;
