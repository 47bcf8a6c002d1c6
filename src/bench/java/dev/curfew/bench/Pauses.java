package dev.curfew.bench;

import dev.curfew.testing.Child;
import dev.curfew.testing.TestDatabase;
import java.util.List;
import java.util.stream.Collectors;

/** Freezes processes again and again, as a garbage collector or a CPU quota does. */
final class Pauses {
    private Pauses() {}

    /** Until the result is closed, or the processes end. Both times are in milliseconds. */
    static TestDatabase.Hold of(List<Server> servers, int length, int period) {
        String pids =
                servers.stream().map(server -> "" + server.process().pid()).collect(Collectors.joining(" "));
        // Reading from a silent pipe waits without starting a process, which would take a time of its own.
        Child loop = Child.start(
                "bash",
                "-c",
                "while read -t $1; kill -STOP $0; do read -t $2; kill -CONT $0; done",
                pids,
                "" + (period - length) / 1e3,
                "" + length / 1e3);
        return () -> {
            loop.close();
            servers.forEach(server -> server.process().signal("CONT"));
        };
    }
}
