package dev.curfew.internal.reactive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadTimeoutTest {
    private final Vertx vertx = Vertx.vertx();
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final Promise<Void> answer = Promise.promise();
    private volatile Runnable whileBusy;

    @AfterEach
    void stop() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    @ParameterizedTest
    @CsvSource({"answer, answer", "noise, overdue"})
    void whatCameWhileTheLoopWasBusyIsReadFirst(String sent, String verdict) throws Exception {
        int port = vertx.createNetServer()
                .connectHandler(socket -> {
                    socket.handler(bytes -> read(bytes.toString()));
                    events.add("connected");
                })
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        try (var caller = new Socket(InetAddress.getLoopbackAddress(), port);
                var database = new Socket(InetAddress.getLoopbackAddress(), port)) {
            assertThat(events.poll(20, SECONDS)).isEqualTo("connected");
            assertThat(events.poll(20, SECONDS)).isEqualTo("connected");
            whileBusy = () -> write(database, sent);

            write(caller, "request");

            assertThat(events.poll(20, SECONDS)).isEqualTo(verdict);
        }
    }

    private void read(String message) {
        if (message.equals("request")) {
            ReadTimeout.watch(
                    ContextInternal.current().nettyEventLoop(), answer.future(), 0, () -> events.add("overdue"));
            whileBusy.run();
        } else if (message.equals("answer")) {
            answer.complete();
            events.add("answer");
        }
    }

    private static void write(Socket socket, String message) {
        try {
            socket.getOutputStream().write(message.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
