package dev.curfew.inbound;

import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;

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
            "503", "`overloaded`, `database-unavailable`, `downstream-unavailable`, `keys-unavailable`",
            "504", "`deadline-exceeded`",
            "4XX", "`method-not-allowed`, `not-acceptable`, `unsupported-media-type`");

    @Override
    public Operation filterOperation(Operation operation) {
        operation.addParameter(header(TimeoutHeader.NAME, SchemaType.NUMBER, "How long the caller will wait."));
        operation.addParameter(header("X-Request-Id", SchemaType.STRING, "Returned, logged and passed on."));
        operation.setSecurity(List.of(OASFactory.createSecurityRequirement().addScheme("SecurityScheme")));
        var responses = operation.getResponses();
        PROBLEMS.keySet().stream()
                .sorted()
                .forEach(status -> responses.addAPIResponse(
                        status, OASFactory.createAPIResponse().description(PROBLEMS.get(status))));
        for (Parameter parameter : operation.getParameters()) {
            if ("Idempotency-Key".equals(parameter.getName())) {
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
                                "application/problem+json",
                                OASFactory.createMediaType()
                                        .schema(OASFactory.createSchema().ref("Problem"))));
            }
        });
        return operation;
    }

    @Override
    public void filterOpenAPI(OpenAPI document) {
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
