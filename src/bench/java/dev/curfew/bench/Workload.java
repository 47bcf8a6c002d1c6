package dev.curfew.bench;

import java.util.function.IntFunction;

/** Requests numbered from 0 to {@code span - 1}, and the status and piece of text that make an answer right. */
record Workload(String name, int span, int status, String text, boolean replayed, IntFunction<Request> requests) {
    Workload(String name, int span, int status, String text, IntFunction<Request> requests) {
        this(name, span, status, text, false, requests);
    }
}
