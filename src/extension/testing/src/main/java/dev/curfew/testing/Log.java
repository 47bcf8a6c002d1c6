package dev.curfew.testing;

import static dev.curfew.testing.Patience.eventually;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what this process logs under one category, with the messages of the exceptions, and keeps it off the console. */
public final class Log extends Handler implements AutoCloseable {
    private final Logger logger;
    private final Level usual;
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public Log(String category) {
        logger = Logger.getLogger(category);
        usual = logger.getLevel();
        logger.setLevel(Level.INFO);
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
    }

    /** Waits for the words, and returns all so far. */
    public String await(String words) {
        return eventually().until(this::text, all -> all.contains(words));
    }

    /** All so far. */
    public String text() {
        return lines.toString();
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
        logger.setLevel(usual);
        logger.setUseParentHandlers(true);
    }
}
