package dev.curfew.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A raw HTTP/1.1 connection, for what a client library will not do: hang up, dawdle, or break the rules. */
public final class Wire implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    public Wire(int port) {
        socket = Unchecked.get(() -> new Socket(InetAddress.getLoopbackAddress(), port));
        in = Unchecked.get(() -> {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(60_000);
            return new BufferedInputStream(socket.getInputStream());
        });
    }

    public Wire write(String text) {
        return write(text.getBytes(ISO_8859_1));
    }

    public Wire write(byte[] bytes) {
        Unchecked.run(() -> socket.getOutputStream().write(bytes));
        return this;
    }

    /** Reads the next answer. Throws IllegalStateException if the connection ends first. */
    public Answer answer() {
        return Unchecked.get(() -> {
            int status = Integer.parseInt(line().split(" ", 3)[1]);
            var fields = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
            for (String line = line(); !line.isEmpty(); line = line()) {
                String[] field = line.split(":", 2);
                fields.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1].strip());
            }
            var headers = HttpHeaders.of(fields, (name, value) -> true);
            var body = new ByteArrayOutputStream();
            body.write(in.readNBytes(
                    (int) headers.firstValueAsLong("Content-Length").orElse(0)));
            for (int chunk = fields.containsKey("Transfer-Encoding") ? 1 : 0; chunk > 0; line()) {
                chunk = Integer.parseInt(line(), 16);
                body.write(in.readNBytes(chunk));
            }
            return new Answer(status, headers, body.toString(UTF_8));
        });
    }

    /** Hangs up. */
    @Override
    public void close() {
        Unchecked.run(socket::close);
    }

    private String line() throws IOException {
        var line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException("The server closed the connection");
            }
            line.append((char) c);
        }
        return line.toString().strip();
    }
}
