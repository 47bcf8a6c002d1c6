package dev.curfew.samples.stops;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One piece of work, named by its caller, who can pause it in Java code and read what became of it. */
public final class Run {
    public interface Work {
        void run() throws Exception;
    }

    private static final Map<String, Run> ALL = new ConcurrentHashMap<>();

    private final String id;
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final CountDownLatch resumed = new CountDownLatch(1);

    private Run(String id) {
        this.id = id;
    }

    public static Run valueOf(String id) {
        return ALL.computeIfAbsent(id, Run::new);
    }

    static Stream<Run> unfinished() {
        return ALL.values().stream().filter(run -> run.events.contains("began") && !run.events.contains("ended"));
    }

    public String id() {
        return id;
    }

    public void record(String event) {
        events.add(event);
    }

    public void follow(Work work) throws Exception {
        record("began");
        try {
            work.run();
        } finally {
            record("ended");
        }
    }

    /** Swallows a failure. */
    public void attempt(String step, Work work) {
        try {
            work.run();
            record(step + " done");
        } catch (Exception e) {
            record(step + " failed");
        }
    }

    /** Stands for slow Java code. */
    public void pause() throws InterruptedException {
        record("paused");
        if (!resumed.await(90, TimeUnit.SECONDS)) {
            throw new IllegalStateException("Nobody resumed " + id);
        }
    }

    void resume() {
        resumed.countDown();
    }

    public boolean isResumed() {
        return resumed.getCount() == 0;
    }

    public List<String> events() {
        return events;
    }
}
