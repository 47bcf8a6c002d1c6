package dev.curfew.bench;

import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A network with a round trip of a millisecond in front of a database. All of that is on the way back. Chunks that follow
 * each other are delayed side by side, as on a wire. It takes two threads, however many connections there are.
 */
final class SlowLink implements AutoCloseable {
    private static final long DELAY_NANOS = 1_000_000;

    private record Direction(SocketChannel to, boolean delayed) {}

    private record Chunk(long dueNanos, SocketChannel to, ByteBuffer bytes) {}

    final TestDatabase database;

    private final InetSocketAddress server;
    private final Selector selector = Unchecked.get(Selector::open);
    private final ServerSocketChannel listener = Unchecked.get(ServerSocketChannel::open);
    private final BlockingQueue<Chunk> onTheirWay = new LinkedBlockingQueue<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64 << 10);
    private final ExecutorService threads = Executors.newFixedThreadPool(2);

    SlowLink(TestDatabase behind) {
        server = new InetSocketAddress(behind.host(), behind.port());
        Unchecked.run(() -> listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .configureBlocking(false)
                .register(selector, SelectionKey.OP_ACCEPT));
        database = behind.through(listener.socket().getLocalPort());
        threads.submit(this::read);
        threads.submit(this::deliver);
    }

    private Void read() throws IOException {
        while (!Thread.interrupted()) {
            selector.select(key -> Unchecked.run(() -> {
                if (key.attachment() instanceof Direction direction) {
                    pass((SocketChannel) key.channel(), direction);
                } else {
                    SocketChannel client = listener.accept();
                    SocketChannel postgres = SocketChannel.open(server);
                    watch(client, new Direction(postgres, false));
                    watch(postgres, new Direction(client, true));
                }
            }));
        }
        return null;
    }

    private void watch(SocketChannel from, Direction direction) throws IOException {
        from.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .configureBlocking(false)
                .register(selector, SelectionKey.OP_READ, direction);
    }

    private void pass(SocketChannel from, Direction direction) throws IOException {
        int count;
        try {
            count = from.read(buffer.clear());
        } catch (IOException reset) {
            count = -1;
        }
        if (count < 0) {
            from.close();
            direction.to().close();
        } else if (direction.delayed()) {
            onTheirWay.add(new Chunk(
                    System.nanoTime() + DELAY_NANOS,
                    direction.to(),
                    ByteBuffer.allocate(count).put(buffer.flip()).flip()));
        } else {
            write(direction.to(), buffer.flip());
        }
    }

    private Void deliver() throws InterruptedException {
        while (true) {
            Chunk next = onTheirWay.take();
            while (next.dueNanos() - System.nanoTime() > 0) {
                LockSupport.parkNanos(next.dueNanos() - System.nanoTime());
            }
            write(next.to(), next.bytes());
        }
    }

    private static void write(SocketChannel to, ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                to.write(bytes);
            }
        } catch (IOException closed) {
            // Its own reader finds that out.
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        Unchecked.run(listener::close);
    }
}
