package dev.curfew.probe;

import static dev.curfew.testing.Patience.eventually;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what the runtime logs of failures, with the messages of their exceptions. */
public final class Log extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.curfew.deadline.FailureLog");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public Log() {
        logger.setLevel(Level.INFO);
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
    }

    /** Waits for the words, and returns all so far. */
    public String await(String words) {
        return eventually().until(lines::toString, all -> all.contains(words));
    }

    @Override
    public void publish(LogRecord line) {
        lines.add(line.getMessage() + " " + line.getThrown() + "\n");
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setLevel(null);
        logger.setUseParentHandlers(true);
    }
}
