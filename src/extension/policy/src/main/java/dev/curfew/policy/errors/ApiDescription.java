package dev.curfew.policy.errors;

import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.quarkus.security.Authenticated;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import jakarta.annotation.security.PermitAll;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Adds to the OpenAPI document what the runtime gives every operation: its headers, its token and its problems. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class ApiDescription implements OASFilter {
    private static final Map<String, String> PROBLEMS = Map.of(
            "400", "`invalid-request`",
            "401", "`unauthenticated`",
            "403", "`forbidden`",
            "404", "`not-found`",
            "413", "`body-too-large`",
            "500", "`internal-error`",
            "502", "`downstream-rejected`",
            "503",
                    "`overloaded`, `shutting-down`, `database-conflict`, `database-unavailable`, `downstream-unavailable`, `keys-unavailable`",
            "504", "`deadline-exceeded`",
            "4XX", "`method-not-allowed`, `not-acceptable`, `unsupported-media-type`");

    /** The endpoints that need no token, as in "GET /items/{}/". */
    private final Set<String> open = new HashSet<>();

    public ApiDescription(IndexView index) {
        for (AnnotationInstance permit : index.getAnnotations(PermitAll.class)) {
            boolean onClass = permit.target().kind() == AnnotationTarget.Kind.CLASS;
            for (MethodInfo method : onClass
                    ? permit.target().asClass().methods()
                    : List.of(permit.target().asMethod())) {
                if (!method.hasDeclaredAnnotation(RolesAllowed.class)
                        && !method.hasDeclaredAnnotation(Authenticated.class)) {
                    String path = plain(pathOf(method.declaringClass()) + "/" + pathOf(method));
                    method.declaredAnnotations()
                            .forEach(verb -> open.add(verb.name().withoutPackagePrefix() + " " + path));
                }
            }
        }
    }

    private static String pathOf(AnnotationTarget target) {
        AnnotationInstance path = target.declaredAnnotation(Path.class);
        return path == null ? "" : path.value().asString();
    }

    private static String plain(String template) {
        return ("/" + template.replaceAll("\\{(?:[^{}]|\\{[^{}]*})*}", "{}") + "/").replaceAll("/+", "/");
    }

    @Override
    public Operation filterOperation(Operation operation) {
        operation.addParameter(header(Headers.TIMEOUT, SchemaType.NUMBER, "How long the caller will wait."));
        operation.addParameter(header(Headers.REQUEST_ID, SchemaType.STRING, "Returned, logged and passed on."));

        var responses = operation.getResponses();
        PROBLEMS.keySet().stream()
                .sorted()
                .forEach(status -> responses.addAPIResponse(
                        status, OASFactory.createAPIResponse().description(PROBLEMS.get(status))));
        for (Parameter parameter : operation.getParameters()) {
            if (Headers.KEY.equals(parameter.getName())) {
                parameter.required(true).description("1 to 255 printable ASCII characters. A retry repeats it.");
                APIResponse own = responses.getAPIResponse("422");
                String codes = "`idempotency-key-reused`" + (own == null ? "" : ", " + own.getDescription());
                responses.addAPIResponse("422", OASFactory.createAPIResponse().description(codes));
            }
        }
        responses.getAPIResponses().forEach((status, response) -> {
            if (status.compareTo("400") >= 0) {
                response.content(OASFactory.createContent()
                        .addMediaType(
                                Problem.MEDIA_TYPE,
                                OASFactory.createMediaType()
                                        .schema(OASFactory.createSchema().ref("Problem"))));
            }
        });
        return operation;
    }

    @Override
    public void filterOpenAPI(OpenAPI document) {
        document.getPaths()
                .getPathItems()
                .forEach((path, item) -> item.getOperations()
                        .forEach((method, operation) -> operation.setSecurity(
                                open.contains(method + " " + plain(path))
                                        ? null
                                        : List.of(OASFactory.createSecurityRequirement()
                                                .addScheme("SecurityScheme")))));
        document.getComponents()
                .addSchema(
                        "Problem",
                        schema(SchemaType.OBJECT)
                                .required(List.of("status", "title", "detail", "code"))
                                .addProperty("status", schema(SchemaType.INTEGER))
                                .addProperty("title", schema(SchemaType.STRING))
                                .addProperty("detail", schema(SchemaType.STRING))
                                .addProperty("code", schema(SchemaType.STRING))
                                .addProperty(
                                        "stage", schema(SchemaType.STRING).description("Where a 504's time ran out."))
                                .addProperty("budgetMs", schema(SchemaType.INTEGER))
                                .addProperty(
                                        "limitedBy", schema(SchemaType.STRING).enumeration(List.of("caller", "limit")))
                                .addProperty(
                                        "outcome",
                                        schema(SchemaType.STRING).enumeration(List.of("not-applied", "unknown"))));
    }

    private static Parameter header(String name, SchemaType type, String description) {
        return OASFactory.createParameter()
                .name(name)
                .in(Parameter.In.HEADER)
                .description(description)
                .schema(schema(type));
    }

    private static Schema schema(SchemaType type) {
        return OASFactory.createSchema().addType(type);
    }
}
