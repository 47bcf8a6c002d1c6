package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElseGet;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.idempotency.Key;
import dev.curfew.internal.text.Headers;
import io.smallrye.openapi.model.Extensions;
import io.smallrye.openapi.runtime.util.JandexUtil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;
import org.eclipse.microprofile.openapi.models.responses.APIResponses;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Adds the header of each {@link Idempotent} method, and the answers that it brings, to the OpenAPI document. */
final class KeysInOpenApi implements OASFilter {
    private static final Map<String, String> ANSWERS = Map.of(
            "400", "`invalid-request`: the key is missing or malformed",
            "409", "`idempotency-key-in-use`: another request with this key is still running. Send it again",
            "422", "`idempotency-key-reused`: the key was used for another request");

    private final Map<String, Boolean> requiredByMethod = new HashMap<>();

    KeysInOpenApi(List<MethodInfo> methods, IndexView index) {
        for (MethodInfo method : methods) {
            AnnotationValue required =
                    method.declaredAnnotation(Idempotent.class).value("required");
            List<ClassInfo> resources = new ArrayList<>(
                    index.getAllKnownSubclasses(method.declaringClass().name()));
            resources.add(method.declaringClass());
            method.declaringClass().interfaceNames().stream()
                    .map(index::getClassByName)
                    .filter(Objects::nonNull)
                    .forEach(resources::add);
            resources.forEach(resource -> requiredByMethod.put(
                    JandexUtil.createUniqueMethodReference(resource, method),
                    required == null || required.asBoolean()));
        }
    }

    @Override
    public Operation filterOperation(Operation operation) {
        Boolean required = requiredByMethod.get(Extensions.getMethodRef(operation));
        if (required == null) {
            return operation;
        }
        if (operation.getParameters() == null
                || operation.getParameters().stream().noneMatch(own -> Key.HEADER.equalsIgnoreCase(own.getName()))) {
            operation.addParameter(OASFactory.createParameter()
                    .name(Key.HEADER)
                    .in(Parameter.In.HEADER)
                    .required(required)
                    .description("The same for every retry of one request. Up to 255 printable ASCII characters")
                    .schema(OASFactory.createSchema().addType(Schema.SchemaType.STRING)));
        }
        APIResponses responses = requireNonNullElseGet(operation.getResponses(), OASFactory::createAPIResponses);
        responses.getAPIResponses().forEach((status, response) -> {
            if (status.startsWith("2") && response.getRef() == null) {
                response.addHeader(
                        Headers.REPLAYED,
                        OASFactory.createHeader()
                                .description("`true` if this is the stored answer to an earlier try")
                                .schema(OASFactory.createSchema().addType(Schema.SchemaType.BOOLEAN)));
            }
        });
        new TreeMap<>(ANSWERS).forEach((status, meaning) -> {
            if (!responses.hasAPIResponse(status)) {
                responses.addAPIResponse(status, OASFactory.createAPIResponse().description(meaning));
            }
        });
        return operation.responses(responses);
    }
}
