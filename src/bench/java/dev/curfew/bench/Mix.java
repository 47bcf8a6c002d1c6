package dev.curfew.bench;

import dev.curfew.testing.Http;
import java.util.List;
import java.util.stream.Stream;

/** Every kind of request that Curfew serves, at one size of its data. */
record Mix(List<Workload> reads, List<Workload> replays, List<Workload> writes) {
    static Mix of(int rows, String itemCursor, String orderCursor) {
        var shop = new Workloads(rows);
        return new Mix(shop.reads(itemCursor, orderCursor), shop.replays(), shop.writes());
    }

    /** Loads the data, stores the keys that will be replayed, and finds the cursors of the deep pages. */
    static Mix load(Rig rig, int rows) {
        rig.load(rig.curfew(), rows, "shop", "history");
        try (Callers callers = rig.callers(rig.curfew())) {
            new Workloads(rows).replays().forEach(callers::prime);
            // Ids sort as text, so the items from number 900 on lie nine tenths of the way through at any size.
            String items = next(callers, "/items?limit=1&q=no.%2090");
            int limit = Math.min(100, rows / 100);
            String orders = next(callers, "/orders?limit=" + limit);
            for (int passed = limit; passed < rows * 0.07; passed += limit) {
                orders = next(callers, "/orders?limit=" + limit + "&cursor=" + orders);
            }
            return of(rows, items, orders);
        }
    }

    List<Workload> all() {
        return Stream.of(reads, replays, writes).flatMap(List::stream).toList();
    }

    private static String next(Callers callers, String path) {
        String page = callers.call(Request.get(0, path)).body();
        return Http.encode(Shell.find("\"next\":\"([^\"]+)\"", page));
    }
}
