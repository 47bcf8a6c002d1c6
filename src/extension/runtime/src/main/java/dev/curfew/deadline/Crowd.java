package dev.curfew.deadline;

/** Internal: those who wait for a connection because there are too many of them. Any thread may ask, and gets a hint. */
public interface Crowd {
    int size();

    long longestWaitNanos(long now);
}
