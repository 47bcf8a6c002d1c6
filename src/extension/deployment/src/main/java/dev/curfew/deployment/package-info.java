/** The build steps. Each integration is switched on by what the application has, and names its classes as text. */
package dev.curfew.deployment;
