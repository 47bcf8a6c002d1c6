package dev.curfew.internal.http;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Map;

/** Bounds the memory of answers that their callers may not have read. The oldest is the first to be looked at again. */
final class UnreadAnswers {
    private final long mostBytes;
    private final Map<Runnable, Long> checks = new LinkedHashMap<>();
    private long bytes;

    UnreadAnswers(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** The check cuts its answer off if that is still unread. It may be run on any thread. */
    synchronized void add(Runnable check, long answerBytes) {
        checks.put(check, answerBytes);
        bytes += answerBytes;
        while (bytes > mostBytes && checks.size() > 1) {
            Runnable oldest = checks.keySet().iterator().next();
            remove(oldest);
            oldest.run();
        }
    }

    synchronized void remove(Runnable check) {
        bytes -= requireNonNullElse(checks.remove(check), 0L);
    }
}
