package dev.curfew.samples.endings;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerResponse;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** How a method ends once it has written its payment, and how often each has run. */
@Path("/runs")
public class Endings {
    /** The id differs for each parsing of the same body. */
    public static class Order {
        public String name;
        public String how = "ok";
        public UUID id = UUID.randomUUID();
    }

    static class Declined extends RuntimeException {}

    static class Expired extends RuntimeException {}

    private static final Map<String, Integer> RUNS = new ConcurrentHashMap<>();

    @GET
    @Path("{name}")
    public int runs(String name) {
        return RUNS.getOrDefault(name, 0);
    }

    public static void count(String name) {
        RUNS.merge(name, 1, Integer::sum);
    }

    public static Response end(Order order, Object payment, HttpServerResponse direct) {
        return switch (order.how) {
            case "headers" -> {
                direct.putHeader("X-Direct", order.id.toString());
                yield Response.created(URI.create("/payments/" + order.id))
                        .entity(payment)
                        .header("X-Own", "a")
                        .header("X-Own", "b")
                        .header("Set-Cookie", "session=" + order.id)
                        .build();
            }
            case "empty" -> Response.noContent().build();
            case "text" ->
                Response.ok("grüße " + order.id)
                        .type("text/plain;charset=UTF-8")
                        .build();
            case "binary" ->
                Response.ok(new byte[] {0, -1, 'x'})
                        .type("application/octet-stream")
                        .build();
            case "mebibyte" -> Response.ok(Map.of("text", "x".repeat(1 << 20))).build();
            case "too-large" -> Response.ok(Map.of("text", "x".repeat(3 << 20))).build();
            case "throw-mapped" -> throw new Declined();
            case "throw-mapped-later" -> throw new Expired();
            case "throw-404" -> throw new NotFoundException();
            case "throw-problem" -> throw new Problem(422, "no-such-thing", "There is none.");
            case "throw-429" -> throw new WebApplicationException(429);
            case "throw-redirect" ->
                throw new WebApplicationException(
                        Response.seeOther(URI.create("/login")).build());
            case "throw-bug" -> throw new IllegalStateException("A bug.");
            default ->
                Response.status(order.how.matches("\\d+") ? Integer.parseInt(order.how) : 200)
                        .entity(payment)
                        .build();
        };
    }

    @Singleton
    public static class Mappers {
        @ServerExceptionMapper
        public Response declined(Declined failure) {
            return Response.status(402)
                    .entity(Map.of("ticket", UUID.randomUUID()))
                    .build();
        }

        @ServerExceptionMapper
        public Uni<Response> expired(Expired failure) {
            return Uni.createFrom()
                    .item(Response.status(410)
                            .entity(Map.of("ticket", UUID.randomUUID()))
                            .build())
                    .onItem()
                    .delayIt()
                    .by(Duration.ofMillis(1));
        }
    }
}
