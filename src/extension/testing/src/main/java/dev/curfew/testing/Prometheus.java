package dev.curfew.shop.operations;

import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Programs;
import dev.curfew.testing.Scratch;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import java.nio.file.Path;
import java.util.List;

/** A real Prometheus with our rules, which scrapes a cluster and labels it as the PodMonitor does. */
final class Prometheus implements AutoCloseable {
    private final int port = Scratch.port();
    private final Child process;

    Prometheus(Cluster cluster) {
        var monitor = Manifests.named(PodMonitor.class, "curfew").getSpec();
        Path configuration = Scratch.file("prometheus.yaml", """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [%s]
                scrape_configs:
                  - job_name: curfew
                    metrics_path: %s
                    static_configs:
                      - {targets: ["127.0.0.1:%d"], labels: {namespace: curfew, service: orders, pod: orders-1}}
                      - {targets: ["127.0.0.1:%d"], labels: {namespace: curfew, service: payments, pod: payments-1}}
                """.formatted(
                        Manifests.ruleFile(),
                        monitor.getPodMetricsEndpoints().get(0).getPath(),
                        cluster.orders.managementPort(),
                        cluster.payments.managementPort()));
        process = Child.start(
                Programs.require("prometheus"),
                "--config.file=" + configuration,
                "--storage.tsdb.path=" + Scratch.folder("prometheus"),
                "--web.listen-address=127.0.0.1:" + port);
        process.await(() -> process.log().contains("ready to receive"));
    }

    /** The value of each series in the result, unless it is NaN. */
    List<Double> query(String expression) {
        return Http.at(port)
                .get("/api/v1/query?query=" + Http.encode(expression))
                .send()
                .expect(200)
                .json()
                .at("/data/result")
                .valueStream()
                .map(series -> series.at("/value/1").asDouble())
                .filter(value -> !value.isNaN())
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
