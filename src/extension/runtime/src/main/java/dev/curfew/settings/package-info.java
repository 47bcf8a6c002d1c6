/** Internal: checks of settings at start. */
package dev.curfew.settings;
