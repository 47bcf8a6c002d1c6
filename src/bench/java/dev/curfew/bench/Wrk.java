package dev.curfew.bench;

import dev.curfew.testing.Scratch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Closed-loop load from wrk, which leaves most of the processor to the service. */
final class Wrk {
    static final int CONNECTIONS = 64;

    private final Path tokens;
    private final Map<Workload, Path> prepared = new HashMap<>();
    private int runs;

    Wrk(List<String> tokens) {
        this.tokens = Scratch.file("tokens", String.join("\n", tokens));
    }

    Round run(Server server, Workload workload, double seconds) {
        return run(server, workload, seconds, CONNECTIONS);
    }

    Round run(Server server, Workload workload, double seconds, int connections) {
        String output = Shell.run(
                "wrk",
                "-t1",
                "-c" + connections,
                "-d" + (int) Math.ceil(seconds),
                "--timeout=5",
                "-s",
                "src/bench/requests.lua",
                "http://127.0.0.1:" + server.port(),
                "--",
                tokens,
                prepared.computeIfAbsent(workload, this::prepare),
                Request.NEW,
                ++runs);
        long[] figures = Arrays.stream(Shell.find("result (.*)", output).split(" ", -1))
                .mapToLong(Long::parseLong)
                .toArray();
        // wrk only tells statuses below 400 from the rest. Throughput checks whole answers before it trusts that.
        long answers = figures[1];
        long right = workload.status() < 400 ? answers - figures[2] : figures[2];
        return new Round(right * 1e6 / figures[0], figures[4] / 1e3, figures[5] / 1e3, answers - right + figures[3]);
    }

    private Path prepare(Workload workload) {
        return Scratch.file(
                "requests",
                IntStream.range(0, workload.span())
                        .mapToObj(n -> withBudget(workload.requests().apply(n), n))
                        .map(Wrk::text)
                        .collect(Collectors.joining()));
    }

    /** As in a real chain, neighbouring requests have budgets that are far apart. */
    private static Request withBudget(Request request, int n) {
        return request.headers().containsKey("X-Request-Timeout-Ms")
                ? request
                : request.timeout(400 + (int) (n * 7919L % 1401));
    }

    private static String text(Request request) {
        var text = new StringBuilder(request.caller() + " " + request.method() + " "
                        + request.path().replace("%", "%%"))
                .append(" HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n");
        request.headers().forEach((name, value) -> text.append(name + ": " + value + "\r\n"));
        if (!request.body().isEmpty()) {
            text.append("Content-Length: " + request.body().length() + "\r\n");
        }
        return text + "\r\n" + request.body() + "\0";
    }
}
