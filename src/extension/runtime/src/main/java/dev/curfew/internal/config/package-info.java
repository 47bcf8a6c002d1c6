/** The settings, and the checks that stop a start. */
package dev.curfew.internal.config;
