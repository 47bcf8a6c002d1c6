package dev.curfew.deployment;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.internal.http.EndpointMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** The application's reactive routes. */
final class Routes {
    private static final DotName ROUTE = DotName.createSimple("io.quarkus.vertx.web.Route");
    private static final DotName SEVERAL = DotName.createSimple(ROUTE + "$Routes");

    private Routes() {}

    static boolean isOperation(MethodInfo method) {
        AnnotationInstance several = method.declaredAnnotation(SEVERAL);
        Stream<AnnotationInstance> routes = several == null
                ? Stream.ofNullable(method.declaredAnnotation(ROUTE))
                : Stream.of(several.value().asNestedArray());
        return routes.anyMatch(route -> route.value("type") == null
                        || !route.value("type").asEnum().equals("FAILURE"))
                && Stream.of(method, method.declaringClass())
                        .noneMatch(place -> place.hasDeclaredAnnotation(NoDeadline.class))
                && ClientsProcessor.canBeIntercepted(method);
    }

    static Stream<MethodInfo> methods(IndexView index) {
        return Stream.of(ROUTE, SEVERAL)
                .flatMap(name -> index.getAnnotations(name).stream())
                .map(found -> found.target().asMethod())
                .filter(Routes::isOperation);
    }

    /** They have no HTTP method, so the gate takes no request for one before it has been routed. */
    static List<EndpointMetadata> in(IndexView index) {
        return methods(index)
                .map(method -> {
                    var declared = new EndpointMetadata();
                    declared.operation = Declarations.operationName(method);
                    declared.annotated = Declarations.annotated(method, method.declaringClass());
                    declared.path = "/";
                    return declared;
                })
                .toList();
    }
}
