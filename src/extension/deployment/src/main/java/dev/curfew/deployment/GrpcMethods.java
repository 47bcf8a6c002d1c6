package dev.curfew.deployment;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.internal.scope.Operations;
import io.quarkus.builder.item.SimpleBuildItem;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** The methods of the application's gRPC services, wherever in a service's classes and interfaces they stand. */
public final class GrpcMethods extends SimpleBuildItem {
    private static final DotName SERVICE = DotName.createSimple("io.quarkus.grpc.GrpcService");
    private static final DotName MUTINY_SERVICE = DotName.createSimple("io.quarkus.grpc.MutinyService");

    /** One operation, with the name that its service and method have in the protocol. */
    record Call(ClassInfo service, String protocolName) {}

    /** The methods that are operations, each with those: a base class may serve several services. */
    final Map<MethodInfo, List<Call>> operations;

    GrpcMethods(Map<MethodInfo, List<Call>> operations) {
        this.operations = operations;
    }

    static GrpcMethods find(IndexView application, IndexView all) {
        Hook.requireClass(SERVICE.toString());
        Hook.requireClass(MUTINY_SERVICE.toString());
        Map<MethodInfo, List<Call>> found = new HashMap<>();
        for (AnnotationInstance marked : application.getAnnotations(SERVICE)) {
            if (!(marked.target() instanceof ClassInfo service)
                    || service.name().toString().startsWith("io.quarkus.")
                    || service.hasDeclaredAnnotation(NoDeadline.class)) {
                continue;
            }
            List<ClassInfo> types = withSupertypes(service, all).toList();
            types.stream().filter(GrpcMethods::isGenerated).findFirst().ifPresent(generated -> {
                String name =
                        generated.name().toString().replaceFirst(".*[.$]", "").replaceFirst("ImplBase$", "");
                withSupertypes(generated, all)
                        .flatMap(type -> type.methods().stream())
                        .filter(GrpcMethods::isCall)
                        .forEach(call -> types.stream()
                                .filter(type -> !Modifier.isInterface(type.flags()) && !isGenerated(type))
                                .map(type -> type.method(call.name(), call.parameterTypes()))
                                .filter(own -> own != null)
                                .findFirst()
                                .filter(own -> !own.hasDeclaredAnnotation(NoDeadline.class))
                                .ifPresent(own -> found.computeIfAbsent(own, first -> new ArrayList<>())
                                        .add(new Call(service, Operations.spell(name + "-" + call.name())))));
            });
        }
        return new GrpcMethods(found);
    }

    /** A class comes before its superclass, and both before their interfaces. */
    private static Stream<ClassInfo> withSupertypes(ClassInfo type, IndexView all) {
        Stream<ClassInfo> above = Stream.concat(Stream.ofNullable(type.superName()), type.interfaceNames().stream())
                .filter(name -> !name.toString().startsWith("java."))
                .map(all::getClassByName)
                .filter(known -> known != null)
                .flatMap(known -> withSupertypes(known, all));
        return Stream.concat(Stream.of(type), above);
    }

    private static boolean isGenerated(ClassInfo type) {
        return type.interfaceNames().contains(MUTINY_SERVICE)
                || (type.name().toString().endsWith("ImplBase")
                        && type.interfaceNames().contains(DotName.createSimple("io.grpc.BindableService")));
    }

    /** The methods that gRPC generates take a message or a stream, and yield one or take an observer. */
    private static boolean isCall(MethodInfo method) {
        return Stream.concat(Stream.of(method.returnType()), method.parameterTypes().stream())
                .anyMatch(type -> type.name()
                        .toString()
                        .matches("io\\.smallrye\\.mutiny\\.(Uni|Multi)|io\\.grpc\\.stub\\.StreamObserver"));
    }
}
