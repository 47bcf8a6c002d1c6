package dev.curfew.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real Prometheus on loopback, which scrapes and evaluates twice a second. */
public final class Prometheus implements AutoCloseable {
    private final int port = Scratch.port();
    private final long startSeconds = Instant.now().getEpochSecond();
    private final Child process;

    /** Each target is given with its labels, as in {@code job: orders, pod: orders-1}. */
    public Prometheus(Path rules, String metricsPath, Map<String, Service> targets) {
        String scraped = targets.entrySet().stream()
                .map(target -> "{targets: ['127.0.0.1:%s'], labels: {%s}}"
                        .formatted(target.getValue().managementPort(), target.getKey()))
                .collect(Collectors.joining(", "));
        Path configuration = Scratch.file("prometheus.yaml", """
                global: {scrape_interval: 500ms, evaluation_interval: 500ms}
                rule_files: [%s]
                scrape_configs: [{job_name: any, metrics_path: %s, static_configs: [%s]}]
                """.formatted(rules, metricsPath, scraped));
        process = Child.start(
                Programs.require("prometheus"),
                "--config.file=" + configuration,
                "--storage.tsdb.path=" + Scratch.folder("prometheus"),
                "--web.listen-address=127.0.0.1:" + port);
        process.await(() -> process.log().contains("ready to receive"));
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** The value of each series in the result, unless it is NaN. */
    public List<Double> query(String expression) {
        return ask("query?", expression)
                .map(series -> series.at("/value/1").asDouble())
                .filter(value -> !value.isNaN())
                .toList();
    }

    /** Whether it has had a value at any time. */
    public boolean hasEverHad(String expression) {
        return ask(
                        "query_range?step=1&start=" + startSeconds + "&end="
                                + (Instant.now().getEpochSecond() + 1) + "&",
                        expression)
                .flatMap(series -> series.path("values").valueStream())
                .anyMatch(sample -> !sample.get(1).asText().equals("NaN"));
    }

    private Stream<JsonNode> ask(String api, String expression) {
        return Http.at(port)
                .get("/api/v1/" + api + "query=" + Http.encode(expression))
                .send()
                .expect(200)
                .json()
                .at("/data/result")
                .valueStream();
    }

    @Override
    public void close() {
        process.close();
    }
}
