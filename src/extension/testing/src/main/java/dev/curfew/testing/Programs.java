package dev.curfew.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the programs that some tests need beyond a JDK. */
public final class Programs {
    private Programs() {}

    /** The program's path. If it is not installed the test is skipped, but fails when CI is set. */
    public static String require(String name) {
        String missing = name + " is not installed";
        return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> System.getenv("CI") == null
                        ? new TestAbortedException(missing)
                        : new IllegalStateException(missing))
                .toString();
    }
}
