package dev.curfew.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** What the sample {@code load} can run out of. Each has four operations that hold it for as long as they are told. */
enum Resource {
    REACTIVE("quarkus.datasource.reactive.max-size"),
    JDBC("quarkus.datasource.jdbc.max-size"),
    WORKERS("quarkus.thread-pool.max-threads"),
    CLIENT("quarkus.rest-client.next.connection-pool-size");

    static final List<Resource> CONNECTIONS = List.of(REACTIVE, JDBC);
    static final List<String> METHODS = List.of("first", "second", "third", "fourth");
    /** So many that a request's number tells it from all others. */
    private static final int SPAN = Integer.MAX_VALUE;

    final String sizeSetting;

    Resource(String sizeSetting) {
        this.sizeSetting = sizeSetting;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The name by which settings know one of the methods. */
    String operation(String method) {
        return label() + "-" + method;
    }

    Workload work(String method, int millis) {
        return work(method, n -> millis);
    }

    /** The length of each request's work follows from its number. */
    Workload work(String method, IntUnaryOperator millis) {
        return new Workload(
                method,
                SPAN,
                200,
                "done",
                n -> Request.get(n, "/" + label() + "/" + method + "?ms=" + millis.applyAsInt(n)));
    }

    /** One statement, so many services down the chain. */
    Workload search(int hops, int millis) {
        return new Workload(
                "search",
                SPAN,
                200,
                "done",
                n -> Request.get(n, "/" + label() + "/search?hops=" + hops + "&ms=" + millis));
    }

    /** In each service of the chain, two transactions of this length around the call to the next. */
    Workload checkout(int millis) {
        return new Workload(
                "checkout",
                SPAN,
                200,
                "done",
                n -> new Request(0, "POST", "/" + label() + "/checkout?id=" + n + "&ms=" + millis, "", Map.of()));
    }
}
