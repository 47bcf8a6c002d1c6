/** The deadline as an application sees it: its scope, work that is exempt from it, and background jobs. */
package dev.curfew.deadline;
