package dev.curfew.internal.http;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.problem.Problem;
import io.smallrye.mutiny.CompositeException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/** What happens around every JAX-RS method. Being global, these hooks come before the method's own, such as security. */
public final class MethodHooks implements HandlerChainCustomizer {
    @Override
    public List<ServerRestHandler> handlers(
            Phase phase, ResourceClass resource, @Nullable ServerResourceMethod method) {
        if (method == null || method.getHttpMethod() == null) {
            return List.of();
        }
        return method.getHandlerChainCustomizers().stream()
                .filter(EndpointMetadata.class::isInstance)
                .<ServerRestHandler>mapMulti((declared, handlers) -> {
                    switch (phase) {
                        case AFTER_MATCH ->
                            handlers.accept(new Matched((EndpointMetadata) declared, method.getHttpMethod()));

                        case BEFORE_METHOD_INVOKE -> handlers.accept(MethodHooks::beforeMethod);
                        case AFTER_METHOD_INVOKE -> handlers.accept(MethodHooks::afterMethod);
                        case AFTER_RESPONSE_CREATED -> handlers.accept(MethodHooks::beforeAnswer);
                        default -> {}
                    }
                })
                .toList();
    }

    private static final class Matched implements ServerRestHandler {
        private final EndpointMetadata declared;

        Matched(EndpointMetadata declared, String httpMethod) {
            declared.httpMethod = httpMethod;
            this.declared = declared;
        }

        @Override
        public void handle(ResteasyReactiveRequestContext rest) {
            HttpScope scope = HttpScope.ofThisRequest();
            if (scope != null) {
                scope.routeTo(declared);
                Checkpoints.reach(scope, Point.ARRIVAL);
                if (SlowClients.hasUnreadBody(rest.unwrap(HttpServerRequest.class))) {
                    scope.enter(Stage.BODY);
                }
            }
        }
    }

    /** For a blocking method this runs on its worker thread, which the request may have waited for. */
    private static void beforeMethod(ResteasyReactiveRequestContext rest) {
        HttpScope scope = HttpScope.ofThisRequest();
        if (scope != null) {
            scope.enter(Stage.HANDLER);
            scope.invoke();
            if (!Context.isOnEventLoopThread() && !scope.table.isOff) {
                // If its caller hangs up meanwhile, Quarkus runs none of the later hooks.
                rest.registerCompletionCallback(failure -> scope.lifecycle().methodEnded());
            }
        }
    }

    /** On a hang-up Quarkus would cancel at once and destroy the request's beans, which leaves no room for clean-up. */
    private static void afterMethod(ResteasyReactiveRequestContext rest) {
        HttpScope scope = HttpScope.ofThisRequest();
        if (scope == null || !scope.isStoppable()) {
            return;
        }
        scope.lifecycle().methodReturned();
        if (rest.getResult() instanceof Uni<?> uni) {
            await(rest, scope.lifecycle(), scope.cancelIfStuck(uni));
        } else if (rest.getResult() instanceof CompletionStage<?> stage) {
            if (stage instanceof CompletableFuture<?> future) {
                scope.cancelAfterHangUp(future);
            }
            await(rest, scope.lifecycle(), Uni.createFrom().completionStage(stage));
        } else if (rest.getResult() instanceof Flow.Publisher<?> stream) {
            rest.setResult(StreamResults.bound(scope, stream, rest::close));
        } else {
            scope.lifecycle().methodEnded();
        }
    }

    private static void await(ResteasyReactiveRequestContext rest, Lifecycle lifecycle, Uni<?> result) {
        rest.suspend();
        result.subscribe()
                .with(
                        item -> {
                            rest.setResult(item);
                            rest.resume();
                        },
                        failure -> {
                            if (lifecycle.hasCancelled()) {
                                lifecycle.methodEnded();
                                lifecycle.when(Lifecycle.Due.RECLAIM, () -> rest.resume(failure, true));
                            } else {
                                rest.resume(failure, true);
                            }
                        });
    }

    private static void beforeAnswer(ResteasyReactiveRequestContext rest) {
        HttpScope scope = HttpScope.ofThisRequest();
        if (scope != null) {
            Checkpoints.reach(scope, Point.ANSWER);
            scope.lifecycle().methodEnded();
            if (!scope.claim()) {
                skipTheRest(rest);
            }
        }
    }

    /** The answer is ours, so no mapper, filter or writer of the application's may run. */
    static void skipTheRest(ResteasyReactiveRequestContext rest) {
        rest.setPosition(rest.getHandlers().length);
    }

    /** Answers with our own reason, whatever a stopped client has wrapped it in. Other failures go on to the mappers. */
    public static final class BeforeMappers implements ServerRestHandler {
        @Override
        public void handle(ResteasyReactiveRequestContext rest) {
            HttpScope scope = HttpScope.ofThisRequest();
            Throwable failure = rest.getThrowable();
            if (scope != null && failure != null) {
                boolean onlyCarries = failure instanceof CompletionException || failure instanceof CompositeException;
                Problem ours = scope.explain(failure);
                if (ours != null) {
                    scope.refuse(ours, null);
                } else if ((onlyCarries ? failure.getCause() : failure) instanceof Problem own
                        && scope.mayAnswerWith(own)) {
                    scope.refuse(own, null);
                }
            }
            beforeAnswer(rest);
        }
    }
}
