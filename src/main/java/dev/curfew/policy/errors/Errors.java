package dev.curfew.inbound;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quarkus.hibernate.validator.runtime.jaxrs.ResteasyReactiveViolationException;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.UnauthorizedException;
import io.smallrye.mutiny.CompositeException;
import io.vertx.ext.web.RoutingContext;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.ValidationException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Response;
import java.io.CharConversionException;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** Turns every failure, the framework's own included, into a problem. */
class Errors {
    static final Problem NOT_FOUND = Problem.notFound("There is no such endpoint.");
    static final Problem UNAUTHENTICATED = new Problem(401, "unauthenticated", "A bearer token is required.");
    private static final Problem INTERNAL = new Problem(500, "internal-error", "The request failed.");

    private final Endpoints endpoints;

    Errors(Endpoints endpoints) {
        this.endpoints = endpoints;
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
    Response onResourceFailure(Throwable failure, ResourceInfo resource, RoutingContext routing) {
        Exchange exchange = Exchange.ofThisRequest();
        Problem problem = explain(failure);
        if (failure instanceof IllegalArgumentException && RequestCheck.hasMalformedAccept(routing.request())) {
            problem = Problem.invalid("The Accept header is malformed.");
        }
        if (exchange == null) {
            return Response.status(problem == null ? 500 : problem.status()).build();
        }
        if (resource.getResourceMethod() != null) {
            // The check of roles comes before any filter has seen which endpoint this is.
            Endpoint endpoint = endpoints.of(resource.getResourceMethod());
            if (!endpoint.isOn()) {
                problem = NOT_FOUND;
            } else if (failure instanceof SecurityException) {
                exchange.routeTo(endpoint);
            }
        }
        if (failure instanceof WebApplicationException own
                && !routing.response().headWritten()) {
            own.getResponse().getStringHeaders().forEach(routing.response().headers()::set);
        }
        exchange.refuse(problem == null ? INTERNAL : problem, problem == null ? failure : null);
        return Response.noContent().build(); // Goes nowhere: the response has ended.
    }

    static void refuse(Exchange exchange, RoutingContext routing) {
        Throwable failure = routing.failure();
        Problem problem =
                failure == null || routing.statusCode() < 500 ? ofStatus(routing.statusCode()) : explain(failure);
        exchange.refuse(problem == null ? INTERNAL : problem, problem == null ? failure : null);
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
                    : ofStatus(web.getResponse().getStatus());
        }
        return null;
    }

    private static Problem ofStatus(int status) {
        String phrase = HttpResponseStatus.valueOf(status).reasonPhrase();
        return switch (status) {
            case 400 -> Problem.invalid("The request's URL, Host, Content-Type or Accept is malformed.");
            case 401 -> UNAUTHENTICATED;
            case 403 -> new Problem(403, "forbidden", "The token lacks the role that this operation needs.");
            case 404 -> NOT_FOUND;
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
