/** The benchmark that {@code src/bench/run} starts. docs/performance.md says how each figure is taken. */
package dev.curfew.bench;
