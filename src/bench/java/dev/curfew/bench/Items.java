package dev.curfew.bench;

/** The requests to the sample {@code load} that wait for nothing, on the rows of sql/load.sql. */
final class Items {
    private static final int ROWS = 1_000;
    private static final String ITEM = "\"priceCents\"";

    static final Workload PAGE = new Workload("page", ROWS, 200, ITEM, n -> Request.get(n, "/items?from=" + n));
    static final Workload WRITE =
            new Workload("write", ROWS, 200, ITEM, n -> Request.put(n, "/items/" + n, "{\"priceCents\":" + n + "}"));

    private Items() {}
}
