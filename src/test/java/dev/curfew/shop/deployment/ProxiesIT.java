package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Programs;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recipes of the operating page, with only their addresses changed, all in front of the same two replicas. */
@Isolated("A health check that times out drops a replica")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ProxiesIT {
    private static final List<String> HOSTS = List.of("127.0.0.1", "127.0.0.2");
    private static final int RESTARTS = Integer.getInteger("proxies.restarts", 2);

    private final TestDatabase database = Postgres.sharedDatabase();
    private final int port = Scratch.port();
    private final int managementPort = Scratch.port();
    private final Map<String, Service> replicas = HOSTS.stream().collect(toMap(host -> host, this::replica));
    private final Map<String, Integer> fronts =
            Map.of("nginx", Scratch.port(), "HAProxy", Scratch.port(), "Caddy", Scratch.port());
    private final List<Child> proxies = new ArrayList<>();

    @BeforeAll
    void start() {
        replicas.values().forEach(Service::launch);
        HOSTS.forEach(this::awaitReady);

        Path nginx = Scratch.file("nginx.conf", """
                daemon off; master_process off; pid pid; events {}
                http {
                    access_log off;
                    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                    %s
                }""".formatted(
                        recipe("nginx", "nginx").replace("listen 80", "listen 127.0.0.1:" + fronts.get("nginx"))));
        proxies.add(Child.start(
                Programs.require("nginx"),
                "-e",
                "stderr",
                "-p",
                nginx.getParent().toString(),
                "-c",
                nginx.toString()));

        Path haproxy = Scratch.file(
                "haproxy.cfg",
                recipe("HAProxy", "haproxy").replace("bind :80", "bind 127.0.0.1:" + fronts.get("HAProxy")));
        proxies.add(Child.start(Programs.require("haproxy"), "-db", "-f", haproxy.toString()));

        Path caddyfile = Scratch.file(
                "Caddyfile",
                "{\nadmin off\n}\n"
                        + recipe("Caddy", "caddyfile")
                                .replace(":80 {", ":" + fronts.get("Caddy") + " {\nbind 127.0.0.1"));
        var caddy = new ProcessBuilder(Programs.require("caddy"), "run", "--config", caddyfile.toString());
        caddy.environment().clear();
        caddy.environment().put("HOME", caddyfile.getParent().toString());
        proxies.add(new Child(caddy));

        fronts.values()
                .forEach(front -> eventually()
                        .ignoreExceptions()
                        .until(() -> Http.at(front).get("/items").send().status() == 401));
    }

    @AfterAll
    void stop() {
        proxies.forEach(Child::close);
        replicas.values().forEach(Service::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nginx", "HAProxy", "Caddy"})
    void aHangUpReachesPostgres(String proxy) {
        Checks.hangsUp(customerOf(proxy), database);
    }

    @Test
    void aRollingRestartLosesNothing() {
        Map<String, Customer> customers = fronts.keySet().stream().collect(toMap(proxy -> proxy, this::customerOf));
        String paid = "SELECT count(*) FROM orders WHERE status = 'paid'";
        long paidBefore = database.number(paid);
        Map<String, Load> loads = fronts.keySet().stream()
                .collect(toMap(proxy -> proxy, proxy -> new Load(1, customers.get(proxy)::order)));
        try {
            for (int restart = 0; restart < RESTARTS; restart++) {
                String host = HOSTS.get(restart % HOSTS.size());
                Service replica = replicas.get(host);
                replica.process().signal("TERM");
                replica.process().awaitExit();
                replica.launch();
                awaitReady(host);
                // Before the other stops, every proxy has to have checked this one again.
                eventually()
                        .pollDelay(Duration.ofSeconds(2))
                        .until(() -> get(host, "/q/metrics").contains("status=\"201\""));
            }
        } finally {
            loads.values().forEach(Load::close);
        }
        loads.forEach((proxy, load) -> System.out.println("During the restart: " + proxy + " " + load.results()));
        assertThat(loads).allSatisfy((proxy, load) -> assertThat(load.results()).containsOnlyKeys("201"));
        assertThat(database.number(paid) - paidBefore)
                .isEqualTo(loads.values().stream()
                        .mapToInt(load -> load.results().get("201"))
                        .sum());
    }

    @Test
    void aBalancerGetsA200OnTheServingPortWithNoToken() {
        String[] check = Parts.recipe("A load balancer that wants a 200 on the serving port", "http")
                .strip()
                .split(" ", 2);
        Http.at(port).request(check[0], check[1]).send().expect(200);
    }

    private Customer customerOf(String proxy) {
        Http front = Http.at(fronts.get(proxy));
        return Customer.funded(front, front);
    }

    /** As on two machines, the replicas have the same ports. */
    private Service replica(String host) {
        return Checks.shopOn(database)
                .set("quarkus.http.host", host)
                .set("quarkus.http.port", port)
                .set("quarkus.management.host", host)
                .set("quarkus.management.port", managementPort);
    }

    private String recipe(String heading, String language) {
        return Parts.recipe(heading, language)
                .replace("9000", Integer.toString(managementPort))
                .replace("curfew-1:8080", HOSTS.get(0) + ":" + port)
                .replace("curfew-2:8080", HOSTS.get(1) + ":" + port);
    }

    private void awaitReady(String host) {
        replicas.get(host).process().await(() -> !get(host, "/q/health/ready").isEmpty());
    }

    /** Empty unless the management port answers 200. */
    private String get(String host, String path) {
        try (var body = URI.create("http://" + host + ":" + managementPort + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException notReady) {
            return "";
        }
    }
}
