package dev.curfew.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An HTTP/1.1 caller of one loopback port, with or without a bearer token. */
public record Http(int port, String token) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    public static Http at(int port) {
        return new Http(port, null);
    }

    /** Escapes a path segment or a query value. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Http as(String bearer) {
        return new Http(port, bearer);
    }

    /** The same caller, talking to another port. */
    public Http via(int otherPort) {
        return new Http(otherPort, token);
    }

    public Request get(String path) {
        return request("GET", path);
    }

    public Request post(String path, Object json) {
        return request("POST", path).json(json);
    }

    public Request put(String path, Object json) {
        return request("PUT", path).json(json);
    }

    public Request request(String method, String path) {
        var request = new Request(port, method, path);
        return token == null ? request : request.header("Authorization", "Bearer " + token);
    }

    /** A request that can be sent any number of times. */
    public static final class Request {
        private final int port;
        private final String method;
        private final String path;
        private final List<Map.Entry<String, String>> headers = new ArrayList<>();
        private byte[] body = {};

        private Request(int port, String method, String path) {
            this.port = port;
            this.method = method;
            this.path = path;
        }

        /** Adds a header, also if there is one of that name. */
        public Request header(String name, Object value) {
            headers.add(Map.entry(name, value.toString()));
            return this;
        }

        public Request key(String key) {
            return header("Idempotency-Key", key);
        }

        public Request timeoutMs(Object value) {
            return header("X-Request-Timeout-Ms", value);
        }

        /** A string is sent as it stands, and anything else through Jackson. */
        public Request json(Object json) {
            String text = json instanceof String s ? s : Unchecked.get(() -> Answer.JSON.writeValueAsString(json));
            return body("application/json", text.getBytes(UTF_8));
        }

        public Request body(String contentType, byte[] bytes) {
            body = bytes;
            return header("Content-Type", contentType);
        }

        /** Throws IllegalStateException if no answer comes. */
        public Answer send() {
            return Unchecked.get(() -> answer(CLIENT.send(build(), HttpResponse.BodyHandlers.ofString())));
        }

        public CompletableFuture<Answer> sendAsync() {
            return CLIENT.sendAsync(build(), HttpResponse.BodyHandlers.ofString())
                    .thenApply(Request::answer);
        }

        /** Sends the request on a socket of its own. Closing that is a hang-up. */
        public Wire open() {
            return new Wire(port).write(head("Content-Length: " + body.length)).write(body);
        }

        /** Sends the head alone, ending in the given header line, and leaves the body to the test. */
        public Wire openHead(String framing) {
            return new Wire(port).write(head(framing));
        }

        private String head(String framing) {
            var head = new StringBuilder(method + " " + path + " HTTP/1.1\r\nHost: localhost\r\n");
            headers.forEach(header -> head.append(header.getKey() + ": " + header.getValue() + "\r\n"));
            return head + framing + "\r\n\r\n";
        }

        private HttpRequest build() {
            var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                    .timeout(Duration.ofSeconds(60))
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
            headers.forEach(header -> request.header(header.getKey(), header.getValue()));
            return request.build();
        }

        private static Answer answer(HttpResponse<String> response) {
            return new Answer(response.statusCode(), response.headers(), response.body());
        }
    }
}
