package dev.curfew.testing;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.net.NetClient;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives each new connection to one of its ports at random and never looks again, as a Kubernetes Service does. */
public final class Balancer implements AutoCloseable {
    public final List<Integer> ports = new CopyOnWriteArrayList<>();

    private final Vertx vertx =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    private final int port;

    public Balancer() {
        var random = new Random(1);
        NetClient client = vertx.createNetClient();
        port = vertx.createNetServer()
                .connectHandler(caller -> {
                    caller.pause().exceptionHandler(reset -> {});
                    client.connect(ports.get(random.nextInt(ports.size())), "127.0.0.1")
                            .onFailure(refused -> caller.close())
                            .onSuccess(pod -> {
                                caller.pipeTo(pod);
                                pod.pipeTo(caller);
                            });
                })
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
