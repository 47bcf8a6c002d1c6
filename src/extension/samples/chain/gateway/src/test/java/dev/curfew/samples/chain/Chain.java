package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The three services on one database, each with a file of live settings. None has been started. */
final class Chain implements AutoCloseable {
    final TestDatabase db = withTables(Postgres.sharedDatabase());
    final Service inventory;
    final Service orders;
    final Service gateway;

    private final Map<Service, Path> liveFiles = new HashMap<>();

    /** The build is "" or "-stock". */
    Chain(String build) {
        inventory = service("inventory" + build, db);
        orders = service("orders" + build, db).set("next", "http://127.0.0.1:" + inventory.port());
        gateway = service("gateway" + build, null).set("next", "http://127.0.0.1:" + orders.port());
        for (Service service : all()) {
            liveFiles.put(service, Scratch.file("live.properties", ""));
            service.set("curfew.live-settings", liveFiles.get(service));
        }
    }

    static Service service(String module, TestDatabase database) {
        return Service.plain(database).app(Path.of("..", module, "target/quarkus-app"));
    }

    static TestDatabase withTables(TestDatabase database) {
        database.execute("""
                CREATE TABLE item (id text PRIMARY KEY, taken int NOT NULL); INSERT INTO item VALUES ('lamp', 0);
                CREATE TABLE purchase (id text PRIMARY KEY, item text); INSERT INTO purchase VALUES ('first', 'lamp')""");
        return database;
    }

    List<Service> all() {
        return List.of(inventory, orders, gateway);
    }

    Chain set(String name, Object value) {
        all().forEach(service -> service.set(name, value));
        return this;
    }

    Chain start() {
        Service.startAll(inventory, orders, gateway);
        eventually().until(() -> gateway.http().get("/orders/first").send().status() == 200);
        return this;
    }

    /** Replaces a file, and returns what is logged up to the given words. */
    String write(Service service, String lines, String answer) {
        int logged = service.log().length();
        Unchecked.run(() -> Files.writeString(liveFiles.get(service), lines));
        return eventually().until(() -> service.log().substring(logged), log -> log.contains(answer));
    }

    /** Returns when they are in force. */
    void tune(Service service, String... lines) {
        write(service, String.join("\n", lines) + "\n# " + UUID.randomUUID(), "Limits: ");
    }

    static JsonNode timeouts(Service service, String operation) {
        return service.management().get("/q/timeouts").send().json().path(operation);
    }

    @Override
    public void close() {
        all().forEach(Service::close);
    }
}
