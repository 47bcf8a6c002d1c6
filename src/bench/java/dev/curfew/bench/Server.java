package dev.curfew.bench;

import dev.curfew.testing.Child;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A running service with its own database, and what can be seen of its process from outside. */
record Server(String name, int port, Child process, TestDatabase database) {
    static final String CURFEW = "Curfew";
    static final String UNSHARED = "Curfew, unshared";
    static final String BESIDE = "Other build";
    static final String STOCK = "Stock";
    static final String SHEDDING = "quarkus-load-shedding";
    static final String GO = "Go";
    static final String QUARKUS = "Quarkus";

    static String url(TestDatabase db) {
        return db.url().replace("//", "//" + db.user() + ":" + db.password() + "@");
    }

    /** Lowers the priority of every thread but the JIT compiler's, and keeps them to the last core, for good. */
    void starve(int niceness) {
        Shell.run("sh", "-c", """
                for task in $(grep -L Compiler /proc/%d/task/*/comm | cut -d/ -f5); do
                    taskset -p -c %d $task && renice -n %d -p $task || true
                done""".formatted(process.pid(), Rig.LAST_CORE, niceness));
    }

    double cpuSeconds() {
        var info = ProcessHandle.of(process.pid()).orElseThrow().info();
        return info.totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    /** Of the threads that {@link #starve} holds back. */
    double starvedCpuSeconds() {
        long nanos = 0;
        for (File task : new File("/proc/" + process.pid() + "/task").listFiles()) {
            try {
                if (!Files.readString(task.toPath().resolve("comm")).contains("Compiler")) {
                    nanos += Long.parseLong(
                            Shell.find("(\\d+)", Files.readString(task.toPath().resolve("schedstat"))));
                }
            } catch (IOException ended) {
                // A worker that has just ended was idle for long.
            }
        }
        return nanos / 1e9;
    }

    /** How long the JIT compiler has worked so far. */
    double compileSeconds() {
        if (name.equals(GO)) {
            return 0;
        }
        String output = Shell.run(Shell.jdk("jstat"), "-J-XX:TieredStopAtLevel=1", "-compiler", process.pid());
        return Double.parseDouble(Shell.find("(\\d+[.,]\\d+)", output).replace(',', '.'));
    }

    double residentMib() {
        return status("VmRSS") / 1024.0;
    }

    double peakResidentMib() {
        return status("VmHWM") / 1024.0;
    }

    /** The least that four full collections leave, because the serial collector compacts wholly only every fourth time. */
    double liveHeapMib() {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            String histogram = Shell.run(Shell.jdk("jcmd"), process.pid(), "GC.class_histogram");
            least = Math.min(least, Long.parseLong(Shell.find("Total +\\d+ +(\\d+)", histogram)));
        }
        return least / 1048576.0;
    }

    /** A number from the kernel's status page for the process. */
    long status(String field) {
        String page = Unchecked.get(() -> Files.readString(Path.of("/proc/" + process.pid() + "/status")));
        return Long.parseLong(Shell.find(field + ":\\s*(\\d+)", page));
    }
}
