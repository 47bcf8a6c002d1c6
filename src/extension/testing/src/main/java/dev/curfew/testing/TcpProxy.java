package dev.curfew.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** A faulty network in front of a server. */
public final class TcpProxy implements AutoCloseable {
    /** Sees each chunk before it is passed on, one char a byte. It may block, which delays that direction. */
    public interface Rule {
        void before(Link link, boolean toServer, String chunk) throws InterruptedException;
    }

    private static final Rule PASS = (link, toServer, chunk) -> {};

    private final ServerSocket listener =
            Unchecked.get(() -> new ServerSocket(0, 1024, InetAddress.getLoopbackAddress()));
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final String host;
    private volatile int target;
    private volatile Rule rule = PASS;

    public TcpProxy(TestDatabase database) {
        this(database.host(), database.port());
    }

    public TcpProxy(String host, int target) {
        this.host = host;
        this.target = target;
        spawn(() -> {
            while (!listener.isClosed()) {
                var link = new Link(listener.accept());
                spawn(link::run);
            }
        });
    }

    /** Whether a chunk is PostgreSQL's CancelRequest, sent without TLS. */
    public static boolean isCancel(String chunk) {
        return chunk.startsWith("\0\0\0\020\004\322\026\056");
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void rule(Rule next) {
        rule = next;
    }

    /** New connections go to another port, and open ones stay where they are. */
    public void retarget(int port) {
        target = port;
    }

    /** Silently drops everything, on open connections and on new ones. */
    public void blackHole() {
        rule = (link, toServer, chunk) -> link.silence();
        links.forEach(Link::silence);
    }

    /** New connections work again. The server learns that the silenced ones are gone, but their clients never do. */
    public void repair() {
        rule = PASS;
        links.stream().filter(link -> link.silent).forEach(link -> Unchecked.run(link.server::close));
    }

    /** Closes every open connection. */
    public void cut() {
        links.forEach(Link::cut);
    }

    @Override
    public void close() {
        Unchecked.run(listener::close);
        cut();
    }

    private static void spawn(Unchecked.Action work) {
        var thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (Exception closed) {
                        // A closed socket is how every one of these threads ends.
                    }
                },
                "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    /** One connection through the proxy. */
    public final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;
        private volatile UnaryOperator<String> damage = UnaryOperator.identity();

        private Link(Socket client) {
            this.client = client;
        }

        /** From the current chunk on, nothing passes in either direction, not even a close. */
        public void silence() {
            silent = true;
        }

        /** From the current chunk on, changes what the server gets. */
        public void damage(UnaryOperator<String> change) {
            damage = change;
        }

        /** Ends it as a host does that has forgotten the connection. */
        public void reset() {
            Unchecked.run(() -> client.setSoLinger(true, 0));
            cut();
        }

        public void cut() {
            links.remove(this);
            Unchecked.run(client::close);
            Unchecked.run(server::close);
        }

        private void run() throws InterruptedException {
            links.add(this);
            try {
                server.connect(new InetSocketAddress(host, target));
            } catch (IOException refused) {
                cut();
                return;
            }
            spawn(() -> pump(server, client));
            pump(client, server);
        }

        private void pump(Socket from, Socket to) throws InterruptedException {
            var buffer = new byte[16 * 1024];
            try {
                from.setTcpNoDelay(true);
                for (int n = from.getInputStream().read(buffer);
                        n >= 0;
                        n = from.getInputStream().read(buffer)) {
                    String chunk = new String(buffer, 0, n, ISO_8859_1);
                    rule.before(this, from == client, chunk);
                    if (!silent) {
                        to.getOutputStream().write((from == client ? damage.apply(chunk) : chunk).getBytes(ISO_8859_1));
                    }
                }
            } catch (IOException reset) {
                // Passed on below, like an orderly close.
            }
            if (silent) {
                Unchecked.run(from::close);
            } else {
                cut();
            }
        }
    }
}
