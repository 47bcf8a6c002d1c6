package dev.curfew.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** Four scenes against dev mode. Every figure that it prints comes from an answer, a metric or Postgres. */
public final class Demo {
    private static final String ORDER = "{\"itemId\":\"lamp\",\"qty\":1}";
    private static final String BEARER = "Bearer " + System.getenv("CUSTOMER_TOKEN");
    private static final String WAITING =
            "SELECT min(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND application_name = 'curfew'";
    private static final String BALANCE = "SELECT balance_cents FROM accounts WHERE id = 'customer'";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Demo() {}

    public static void main(String[] args) throws Exception {
        order(UUID.randomUUID(), 5000); // Wakes dev mode up.
        try (Connection db = connect()) {
            shrinkingBudget();
            spentBudget();
            UUID key = UUID.randomUUID();
            long balance = number(db, BALANCE);
            hangUp(db, key);
            retry(db, key, balance);
        }
    }

    private static void shrinkingBudget() throws Exception {
        System.out.println("\n1. A budget shrinks hop by hop");
        double orders = budgetsMs("create-order");
        double payments = budgetsMs("charge");
        int status = order(UUID.randomUUID(), 1000).statusCode();
        say("the caller waits   1000 ms");
        say("orders had        %5.0f ms".formatted(budgetsMs("create-order") - orders));
        say("payments had      %5.0f ms, and the answer was %d".formatted(budgetsMs("charge") - payments, status));
    }

    private static void spentBudget() throws Exception {
        System.out.println("\n2. A spent budget is refused before any work");
        HttpResponse<String> answer = order(UUID.randomUUID(), 20);
        say("the caller waits 20 ms and gets " + answer.statusCode() + " " + answer.body());
    }

    private static void hangUp(Connection db, UUID key) throws Exception {
        System.out.println("\n3. Hanging up on orders ends payments' query in Postgres");
        try (Connection locker = connect()) {
            locker.setAutoCommit(false);
            number(locker, BALANCE + " FOR UPDATE");
            say("another session locks the customer's account");
            long backend;
            try (var caller = new Socket(InetAddress.getLoopbackAddress(), 8080)) {
                String head = String.join(
                        "\r\n",
                        "POST /orders HTTP/1.1",
                        "Host: localhost",
                        "Authorization: " + BEARER,
                        "Idempotency-Key: " + key,
                        "Content-Type: application/json",
                        "Content-Length: " + ORDER.length(),
                        "",
                        "");
                caller.getOutputStream().write((head + ORDER).getBytes(UTF_8));
                backend = awaitWaiter(db, true);
                say("the caller orders, and pg_stat_activity shows backend " + backend + " waiting to charge");
            }
            long start = System.nanoTime();
            awaitWaiter(db, false);
            say("the caller hangs up, and the query is gone " + (System.nanoTime() - start) / 1_000_000 + " ms later");
            boolean kept = number(db, "SELECT count(*) FROM pg_stat_activity WHERE pid = " + backend) == 1;
            say("backend " + backend + (kept ? " is still in the pool" : " has been closed"));
        }
    }

    private static void retry(Connection db, UUID key, long balanceBefore) throws Exception {
        System.out.println("\n4. The caller retries with the same key, and is charged once");
        String id = "";
        for (int i = 1; i <= 3; i++) {
            HttpResponse<String> answer = order(key, 1500);
            id = answer.headers().firstValue("Location").orElseThrow().replace("/orders/", "");
            boolean replayed =
                    answer.headers().firstValue("Idempotent-Replayed").isPresent();
            say("retry " + i + ": " + answer.statusCode() + " for order " + id + (replayed ? ", replayed" : ""));
        }
        long charges = number(db, "SELECT count(*) FROM charges WHERE reference = '" + UUID.fromString(id) + "'");
        long price = number(db, "SELECT price_cents FROM items WHERE id = 'lamp'");
        say("Postgres has %d charge; the lamp costs %d cents and the balance fell by %d%n"
                .formatted(charges, price, balanceBefore - number(db, BALANCE)));
    }

    private static HttpResponse<String> order(UUID key, int timeoutMs) throws Exception {
        var request = HttpRequest.newBuilder(URI.create("http://localhost:8080/orders"))
                .headers("Authorization", BEARER, "Content-Type", "application/json")
                .headers("Idempotency-Key", key.toString(), "X-Request-Timeout-Ms", Integer.toString(timeoutMs))
                .POST(BodyPublishers.ofString(ORDER));
        return HTTP.send(request.build(), BodyHandlers.ofString());
    }

    /** The sum of the budgets that an operation's requests have arrived with. */
    private static double budgetsMs(String operation) throws Exception {
        Thread.sleep(100); // A request is counted just after its answer has gone out.
        var metrics = HttpRequest.newBuilder(URI.create("http://localhost:9000/q/metrics"));
        return HTTP.send(metrics.build(), BodyHandlers.ofLines())
                .body()
                .filter(line -> line.startsWith("curfew_budget_seconds_sum{operation=\"" + operation + "\""))
                .mapToDouble(line -> 1000 * Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private static long awaitWaiter(Connection db, boolean present) throws Exception {
        for (int poll = 0; poll < 2500; poll++) {
            long backend = number(db, WAITING);
            if ((backend != 0) == present) {
                return backend;
            }
            Thread.sleep(2);
        }
        throw new IllegalStateException(present ? "The query never began." : "The query never ended.");
    }

    private static Connection connect() throws SQLException {
        URI url = URI.create(System.getenv("DEV_DATABASE_URL"));
        String[] login = (url.getUserInfo() + ":").split(":", -1);
        return DriverManager.getConnection(
                "jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath(), login[0], login[1]);
    }

    private static long number(Connection db, String sql) throws SQLException {
        try (Statement statement = db.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getLong(1);
        }
    }

    private static void say(String line) {
        System.out.println("   " + line);
    }
}
