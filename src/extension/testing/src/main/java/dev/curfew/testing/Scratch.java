package dev.curfew.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Temporary files outside the checkout, and free ports. */
public final class Scratch {
    private static final Path ROOT = Unchecked.get(() -> Files.createTempDirectory("curfew-"));
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(12_000));

    static {
        Child.afterThisJvm("sleep 1; rm -rf \"$0\"", ROOT.toString());
    }

    private Scratch() {}

    public static Path folder(String prefix) {
        return Unchecked.get(() -> Files.createTempDirectory(ROOT, prefix));
    }

    public static Path file(String name, String content) {
        return Unchecked.get(() -> Files.writeString(folder("file").resolve(name), content));
    }

    /** Below the ephemeral range, so that no outgoing connection takes the port while its server restarts. */
    public static int port() {
        while (true) {
            int port = 20_000 + NEXT_PORT.getAndIncrement() % 12_000;
            try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try the next one.
            }
        }
    }
}
