package dev.curfew.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.internal.telemetry.Meters;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Callers connect while one of the server's two event loops is blocked. */
class AcceptLimiterTest {
    private static final int CALLERS = 100;

    private final NioEventLoopGroup acceptor = new NioEventLoopGroup(1);
    private final NioEventLoopGroup loop = new NioEventLoopGroup(2);
    private final Semaphore busy = new Semaphore(0);
    private final List<Socket> callers = new ArrayList<>();
    private final BlockingQueue<Integer> portsLetIn = new LinkedBlockingQueue<>();

    private void connectAll(boolean enforced) throws Exception {
        Channel server = new ServerBootstrap()
                .group(acceptor, loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.RCVBUF_ALLOCATOR, new ServerChannelRecvByteBufAllocator())
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel connection) {
                        portsLetIn.add(connection.remoteAddress().getPort());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel();
        AcceptLimiter.install(server, new Meters(), () -> enforced);
        loop.execute(busy::acquireUninterruptibly);
        // The server takes them from its backlog only once all are there.
        server.config()
                .<ServerChannelRecvByteBufAllocator>getRecvByteBufAllocator()
                .maxMessagesPerRead(CALLERS);
        for (int i = 0; i < CALLERS; i++) {
            callers.add(new Socket(
                    InetAddress.getLoopbackAddress(), ((InetSocketAddress) server.localAddress()).getPort()));
        }

        server.config().setAutoRead(true);
    }

    private int nextLetIn() throws InterruptedException {
        Integer port = portsLetIn.poll(20, TimeUnit.SECONDS);
        return callers.stream().map(Socket::getLocalPort).toList().indexOf(port);
    }

    @AfterEach
    void stop() throws IOException {
        busy.release();
        for (Socket caller : callers) {
            caller.close();
        }
        acceptor.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @Test
    void whileNothingIsEnforcedTheyComeInOrder() throws Exception {
        connectAll(false);
        var order = new ArrayList<Integer>();
        while (order.size() < CALLERS / 2) {
            order.add(nextLetIn());
        }
        assertThat(order).doesNotContain(-1).isSorted();
    }

    @Test
    void theOtherLoopGetsItsHalfTheNewestFirstAndNobodyIsLeftOut() throws Exception {
        connectAll(true);
        var order = new ArrayList<Integer>();
        while (order.size() < CALLERS / 2) {
            order.add(nextLetIn());
        }
        assertThat(order).doesNotContain(-1);
        assertThat(order.subList(0, 24)).allMatch(caller -> caller < 48);
        assertThat(order.subList(24, order.size())).isSortedAccordingTo(Comparator.reverseOrder());

        busy.release();
        while (order.size() < CALLERS) {
            order.add(nextLetIn());
        }
        assertThat(order).doesNotHaveDuplicates().doesNotContain(-1);
    }
}
