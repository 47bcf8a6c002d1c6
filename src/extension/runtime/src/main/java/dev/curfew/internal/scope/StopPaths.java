package dev.curfew.internal.scope;

import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;
import io.quarkus.runtime.LaunchMode;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Says where the time of stopped work has gone, down the chain. In dev mode it keeps the last few for the Dev UI. */
@Singleton
public final class StopPaths {
    private static final int MOST_KEPT = 20;

    /** One request or run that was stopped. */
    public record Stop(Instant at, String requestId, String code, List<Hop> path) {}

    private final String service;
    private final boolean keeps = LaunchMode.current().isDev();
    private final ArrayDeque<Stop> last = new ArrayDeque<>();

    StopPaths(Config config) {
        service = Stream.of("quarkus.otel.service.name", "otel.service.name", "quarkus.application.name")
                .flatMap(name -> config.getOptionalValue(name, String.class).stream())
                .findFirst()
                .orElse("");
    }

    public List<Hop> of(AbstractScope scope, Problem stop) {
        Timeline timeline = scope.timeline();
        String stage = stop.member("stage") instanceof String known ? known : timeline.stage.label();
        long budgetMs = stop.member("budgetMs") instanceof Long known
                ? known
                : scope.budget().millis();
        var own = new Hop(service, scope.operation().name(), stage, budgetMs, timeline.spentMs(System.nanoTime()));
        return Stream.concat(
                        Stream.of(own),
                        stage.equals(Stage.DOWNSTREAM.label()) ? timeline.callees.stream() : Stream.empty())
                .toList();
    }

    /** For the end of a log line. A failure that is no 504 of ours may still follow from a callee's. */
    String describe(AbstractScope scope, @Nullable Problem failure) {
        List<Hop> callees = scope.timeline().callees;
        if (failure != null && failure.code().equals(Budget.EXCEEDED)) {
            return "; path: " + Hop.text(of(scope, failure));
        }
        return callees.isEmpty() || callees.get(0).stage().isEmpty() ? "" : "; its last call: " + Hop.text(callees);
    }

    void remember(AbstractScope scope, Problem stop) {
        if (keeps) {
            synchronized (last) {
                last.addFirst(new Stop(Instant.now(), scope.requestId(), stop.code(), of(scope, stop)));
                if (last.size() > MOST_KEPT) {
                    last.removeLast();
                }
            }
        }
    }

    /** The newest first. */
    public List<Stop> last() {
        synchronized (last) {
            return List.copyOf(last);
        }
    }
}
