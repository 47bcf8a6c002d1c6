package dev.curfew.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Thirty callers connect while the server's one event loop is busy. */
class DoorTest {
    private static final int CALLERS = 30;

    private final NioEventLoopGroup acceptor = new NioEventLoopGroup(1);
    private final NioEventLoopGroup loop = new NioEventLoopGroup(1);
    private final Semaphore busy = new Semaphore(0);
    private final List<Socket> callers = new ArrayList<>();
    private final BlockingQueue<Integer> portsLetIn = new LinkedBlockingQueue<>();

    private void connectAll(long longestWaitNanos) throws Exception {
        Channel server = new ServerBootstrap()
                .group(acceptor, loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel connection) {
                        portsLetIn.add(connection.remoteAddress().getPort());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel();
        Door.put(server, longestWaitNanos);
        var accepted = new Semaphore(0);
        acceptor.submit(() -> server.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext netty, Object connection) {
                        netty.fireChannelRead(connection);
                        accepted.release();
                    }
                }))
                .sync();
        loop.execute(busy::acquireUninterruptibly);
        for (int i = 0; i < CALLERS; i++) {
            var caller =
                    new Socket(InetAddress.getLoopbackAddress(), ((InetSocketAddress) server.localAddress()).getPort());
            caller.setSoTimeout(20_000);
            callers.add(caller);
            accepted.acquire();
        }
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
    void afterTheFirstFewTheNewestGoFirstAndNobodyIsLeftOut() throws Exception {
        connectAll(Long.MAX_VALUE);
        busy.release();
        var order = new ArrayList<Integer>();
        while (order.size() < CALLERS) {
            order.add(nextLetIn());
        }
        assertThat(order)
                .startsWith(0, 1, 2, 3, 4, 5, 6, 7, 29, 28)
                .endsWith(9, 8)
                .doesNotHaveDuplicates();
    }

    @Test
    void oneThatHasWaitedLongerThanAnyLimitIsClosedUnread() throws Exception {
        connectAll(1);
        assertThat(callers.get(20).getInputStream().read()).isEqualTo(-1);
        busy.release();
        assertThat(nextLetIn()).isZero();
    }
}
