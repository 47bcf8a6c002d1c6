package dev.curfew.internal.idempotent;

import dev.curfew.internal.config.IdempotencyConfig;
import dev.curfew.internal.keys.KeySql;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.core.buffer.Buffer;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.handlers.FixedProducesHandler;
import org.jboss.resteasy.reactive.server.handlers.ResponseHandler;
import org.jboss.resteasy.reactive.server.handlers.VariableProducesHandler;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/** Makes a request's answer ahead of its time, with the endpoint's own handlers, mappers and writers. */
@Singleton
final class Answers {
    private record OperationMeters(Runnable replays, LongConsumer waits) {}

    private final IdempotencyConfig settings;
    private final Meters meters;
    private final Map<String, OperationMeters> byOperation = new ConcurrentHashMap<>();

    Answers(IdempotencyConfig settings, Meters meters) {
        this.settings = settings;
        this.meters = meters;
    }

    /** Ends the request's part under its key. With no answer, it has failed. */
    void finish(KeyedRequest request, @Nullable StoredAnswer answer) {
        OperationMeters counted = byOperation.computeIfAbsent(
                request.scope.operation().name(),
                name -> new OperationMeters(
                        meters.counter("curfew.keys.replays", "operation", name),
                        meters.timer("curfew.keys.wait", Meters.Buckets.COARSE, "operation", name)));
        if (request.waitedNanos() > 0) {
            counted.waits().accept(request.waitedNanos());
        }
        if (answer != null) {
            request.answerWith(answer);
            if (answer.replayed()) {
                counted.replays().run();
            }
        }
    }

    /** Of what the method has returned. */
    StoredAnswer of(KeyedRequest request, @Nullable Object result) throws Exception {
        request.rest.setResult(result);
        for (ServerRestHandler handler : request.rest.getHandlers()) {
            if (handler instanceof FixedProducesHandler
                    || handler instanceof VariableProducesHandler
                    || handler instanceof ResponseHandler) {
                handler.handle(request.rest);
            }
        }
        return written(request);
    }

    /** Of what the method has thrown. Yields null if nothing maps it, or if Curfew answers it with nothing final. */
    Uni<@Nullable StoredAnswer> ofFailure(KeyedRequest request, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (Misuse.caused(failure)) {
            return Uni.createFrom().nullItem();
        } else if (cause instanceof Problem own) {
            return Uni.createFrom().item(KeySql.isStored(own.status()) ? StoredAnswer.of(own) : null);
        }
        ResteasyReactiveRequestContext rest = request.rest;
        return Mappers.map(rest, failure).onItem().ifNotNull().transform(Unchecked.function(response -> {
            rest.setResponseContentType((MediaType) null);
            ResponseHandler.NO_CUSTOMIZER_INSTANCE.handle(rest.setResult(response));
            return written(request);
        }));
    }

    private StoredAnswer written(KeyedRequest request) throws IOException {
        Response response = request.rest.getResponse().get();
        Object entity = response.getEntity();
        Buffer body = entity == null
                ? Buffer.buffer()
                : AnswerBody.of(settings, out -> Writers.write(request.rest, response, entity, out));
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(request.addedHeaders());
        response.getStringHeaders()
                .forEach((name, values) -> headers.merge(
                        name,
                        values,
                        (direct, own) -> name.equalsIgnoreCase(HttpHeaders.CONTENT_TYPE)
                                ? own
                                : Stream.concat(direct.stream(), own.stream()).toList()));
        return new StoredAnswer(response.getStatus(), headers, body, false);
    }
}
