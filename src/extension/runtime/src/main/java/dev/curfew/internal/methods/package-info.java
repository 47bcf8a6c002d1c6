/** What the build puts around the application's methods: exemptions, scheduled runs and Fault Tolerance. */
package dev.curfew.internal.methods;
