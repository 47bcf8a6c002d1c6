package dev.curfew.policy.errors;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.curfew.internal.http.Endpoints;
import dev.curfew.internal.http.Gate;
import dev.curfew.policy.input.StrictJson;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quarkus.hibernate.validator.runtime.jaxrs.ResteasyReactiveViolationException;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.UnauthorizedException;
import io.smallrye.mutiny.CompositeException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.ValidationException;
import jakarta.ws.rs.NotAllowedException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.io.CharConversionException;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.common.util.MediaTypeHelper;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** Turns every failure, the framework's own included, into a problem. */
public class Errors {
    private static final Problem NOT_FOUND = Problem.notFound("There is no such endpoint.");
    private static final Problem UNAUTHENTICATED = new Problem(401, "unauthenticated", "A bearer token is required.");
    private static final Problem INTERNAL = new Problem(500, "internal-error", "The request failed.");

    private final Gate gate;
    private final Endpoints endpoints;

    Errors(Gate gate, Endpoints endpoints) {
        this.gate = gate;
        this.endpoints = endpoints;
    }

    /** For a failure outside JAX-RS: of authentication, or of a request that the router itself finds malformed. */
    void install(@Observes Router router) {
        router.route().order(-1000).failureHandler(routing -> {
            Throwable failure = routing.failure();
            Problem problem =
                    failure == null || routing.statusCode() < 500 ? ofStatus(routing.statusCode()) : explain(failure);
            gate.refuse(routing, problem == null ? INTERNAL : problem, problem == null ? failure : null);
        });
    }

    /** Quarkus has mappers of its own for all but the first of these, which would win unless named here. */
    @ServerExceptionMapper({
        Throwable.class,
        WebApplicationException.class,
        NotFoundException.class,
        AuthenticationFailedException.class,
        UnauthorizedException.class,
        ForbiddenException.class,
        ValidationException.class,
        MismatchedInputException.class,
        InvalidDefinitionException.class
    })
    public Response onResourceFailure(Throwable failure, RoutingContext routing) {
        Problem problem = explain(failure);
        if (failure instanceof IllegalArgumentException && hasMalformedAccept(routing.request())) {
            problem = Problem.invalid("The Accept header is malformed.");
        }
        if (failure instanceof WebApplicationException own
                && !routing.response().headWritten()) {
            if (own instanceof NotAllowedException) {
                routing.response()
                        .putHeader(HttpHeaders.ALLOW, String.join(", ", endpoints.methodsAt(routing.normalizedPath())));
            }
            own.getResponse().getStringHeaders().forEach(routing.response().headers()::set);
        }
        gate.refuse(routing, problem == null ? INTERNAL : problem, problem == null ? failure : null);
        return Response.noContent().build(); // Goes nowhere: the request has been answered.
    }

    /** Quarkus parses the header as it pleases, and reports a bad one as a bug. */
    private static boolean hasMalformedAccept(HttpServerRequest request) {
        try {
            request.headers().getAll(HttpHeaders.ACCEPT).forEach(MediaTypeHelper::parseHeader);
            return false;
        } catch (RuntimeException malformed) {
            return true;
        }
    }

    /** Null for a bug. */
    private static @Nullable Problem explain(@Nullable Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        } else if (failure instanceof CompletionException || failure instanceof CompositeException) {
            return explain(failure.getCause());
        } else if (failure instanceof UnauthorizedException || failure instanceof AuthenticationFailedException) {
            return UNAUTHENTICATED;
        } else if (failure instanceof ForbiddenException) {
            return ofStatus(403);
        } else if (failure instanceof ResteasyReactiveViolationException invalid && !isOurOwnResult(invalid)) {
            return Problem.invalid(invalid.getConstraintViolations().stream()
                    .map(Errors::describe)
                    .sorted()
                    .collect(Collectors.joining(" ")));
        } else if (failure instanceof MismatchedInputException json) {
            return StrictJson.explain(json);
        } else if (failure instanceof CharConversionException) {
            return Problem.invalid("The body is not UTF-8.");
        } else if (failure instanceof WebApplicationException web) {
            if (web.getCause() instanceof JacksonException json) {
                return StrictJson.explain(json);
            }
            // JAX-RS says 404 when a parameter does not convert.
            return web instanceof NotFoundException && web.getCause() instanceof IllegalArgumentException
                    ? Problem.invalid("A parameter in the URL is not of the right type.")
                    : withOwnMessage(web, ofStatus(web.getResponse().getStatus()));
        }
        return null;
    }

    /** What the application says with a 4xx is meant for the caller. The framework's messages are not. */
    private static Problem withOwnMessage(WebApplicationException web, Problem plain) {
        StackTraceElement[] origin = web.getStackTrace();
        boolean own = origin.length > 0
                && !origin[0].getClassName().matches("(org\\.jboss|io\\.quarkus|dev\\.curfew\\.internal)\\..*");
        String message = web.getMessage();
        return own && plain.status() < 500 && message != null && !message.startsWith("HTTP ")
                ? new Problem(plain.status(), plain.code(), message)
                : plain;
    }

    private static Problem ofStatus(int status) {
        String phrase = HttpResponseStatus.valueOf(status).reasonPhrase();
        return switch (status) {
            case 400 -> Problem.invalid("The request's URL, Host, Content-Type or Accept is malformed.");
            case 401 -> UNAUTHENTICATED;
            case 403 -> new Problem(403, "forbidden", "The token lacks the role that this operation needs.");
            case 404 -> NOT_FOUND;
            case 413 -> new Problem(413, "body-too-large", "The body is over the limit.");
            case 415 -> new Problem(415, "unsupported-media-type", "Send the body as Content-Type: application/json.");
            case 500 -> INTERNAL;
            default -> new Problem(status, phrase.toLowerCase(Locale.ROOT).replace(' ', '-'), phrase + ".");
        };
    }

    private static boolean isOurOwnResult(ResteasyReactiveViolationException invalid) {
        return invalid.getConstraintViolations().stream().anyMatch(found -> found.getExecutableReturnValue() != null);
    }

    /** Names the member, or the parameter if the fault is in the parameter itself. */
    private static String describe(ConstraintViolation<?> violation) {
        String parameter = "";
        var members = new StringJoiner(".");
        for (Path.Node node : violation.getPropertyPath()) {
            if (node.getKind() == ElementKind.PARAMETER) {
                parameter = node.getName();
            } else if (node.getKind() == ElementKind.PROPERTY) {
                members.add(node.getName());
            }
        }
        return (members.length() == 0 ? parameter : members.toString()) + " " + violation.getMessage() + ".";
    }
}
