package dev.curfew.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zonky.test.db.postgres.util.LinuxUtils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A process whose output goes to a file, and which ends with this JVM even if the JVM is killed. */
public final class Child implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 300;

    private final Path log = Scratch.folder("log").resolve("output");
    private final Process process;

    public Child(ProcessBuilder command) {
        process = Unchecked.get(command.redirectErrorStream(true).redirectOutput(log.toFile())::start);
        Process watchdog = afterThisJvm("kill -KILL $0", Long.toString(process.pid()));
        var unused = process.onExit().thenRun(watchdog::destroyForcibly);
    }

    public static Child start(String... command) {
        return new Child(new ProcessBuilder(command));
    }

    /** Runs a command to its end and returns its output. Fails unless it succeeds. */
    public static String run(List<String> command) {
        try (var child = new Child(new ProcessBuilder(command))) {
            if (child.awaitExit() != 0) {
                throw new IllegalStateException(command + " failed:\n" + child.log());
            }
            return child.log();
        }
    }

    /** The command for a server that refuses to run as root, who is nobody in a user namespace. */
    public static List<String> notAsRoot(String... command) {
        var whole = new ArrayList<String>(LinuxUtils.isUnshareAvailable() ? List.of("unshare", "-U") : List.of());
        whole.addAll(List.of(command));
        return whole;
    }

    /** The shell's input is a pipe from this JVM, so its read ends when the JVM does. */
    static Process afterThisJvm(String script, String argument) {
        return Unchecked.get(
                new ProcessBuilder("sh", "-c", "trap '' INT TERM HUP; read _; " + script, argument)::start);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String log() {
        return new String(Unchecked.get(() -> Files.readAllBytes(log)), UTF_8);
    }

    /** Sends a signal by its name: TERM, STOP, CONT. */
    public void signal(String name) {
        Unchecked.run(() -> new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                .start()
                .waitFor());
    }

    /** Waits for a condition, and fails with the log if the process ends first. */
    public void await(BooleanSupplier condition) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.getAsBoolean()) {
            boolean ended = Unchecked.get(() -> process.waitFor(50, TimeUnit.MILLISECONDS));
            if ((ended && !condition.getAsBoolean()) || System.nanoTime() - end > 0) {
                close();
                throw new IllegalStateException("The process did not get ready:\n" + log());
            }
        }
    }

    public int awaitExit() {
        if (!Unchecked.get(() -> process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))) {
            throw new IllegalStateException("The process did not end:\n" + log());
        }
        return process.exitValue();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly();
        awaitExit();
    }
}
