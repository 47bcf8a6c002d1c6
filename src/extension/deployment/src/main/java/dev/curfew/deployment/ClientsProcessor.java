package dev.curfew.deployment;

import dev.curfew.deadline.Deadline;
import dev.curfew.internal.client.ClientRecorder;
import dev.curfew.internal.http.RouteMethod;
import dev.curfew.internal.methods.MethodsRecorder;
import dev.curfew.internal.methods.ScheduledOperation;
import dev.curfew.internal.scope.Operations;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import jakarta.ws.rs.HttpMethod;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;
import org.objectweb.asm.Opcodes;

/** Brings the REST client, reactive routes, the scheduler and gRPC under the deadline, where there are any. */
class ClientsProcessor {
    private static final List<DotName> SCHEDULED = Stream.of("", "$Schedules")
            .map(inner -> DotName.createSimple("io.quarkus.scheduler.Scheduled" + inner))
            .toList();

    @BuildStep
    void classes(
            Capabilities capabilities,
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed,
            BuildProducer<AdditionalBeanBuildItem> beans) {
        Map<Integration, List<String>> needed = Map.of(
                Integration.AGROAL,
                List.of("jdbc.DataSourceHook"),
                Integration.JTA,
                List.of("jdbc.JtaTransactions"),
                Integration.FAULT_TOLERANCE,
                List.of("methods.Bounded", "methods.Bounded$Calls"),
                Integration.ROUTES,
                List.of("http.RouteMethod", "http.RouteMethod$Calls"),
                Integration.SCHEDULER,
                List.of("methods.ScheduledOperation", "methods.ScheduledOperation$Runs"),
                Integration.GRPC,
                List.of("grpc.ServiceMethod", "grpc.ServiceMethod$Calls", "grpc.IncomingCalls", "grpc.OutgoingCalls"));
        needed.forEach((integration, names) -> {
            if (integration.isIn(capabilities)) {
                String[] classes = names.stream()
                        .map(name -> "dev.curfew.internal." + name)
                        .toArray(String[]::new);
                indexed.produce(new AdditionalIndexedClassesBuildItem(classes));
                beans.produce(AdditionalBeanBuildItem.builder()
                        .addBeanClasses(classes)
                        .setUnremovable()
                        .build());
            }
        });
    }

    @BuildStep
    GrpcMethods grpcMethods(Capabilities capabilities, CombinedIndexBuildItem classes) {
        return Integration.GRPC.isIn(capabilities)
                ? GrpcMethods.find(classes.getIndex(), classes.getComputingIndex())
                : new GrpcMethods(Map.of());
    }

    @BuildStep
    AnnotationsTransformerBuildItem bindings(Capabilities capabilities, GrpcMethods grpc) {
        if (Integration.SCHEDULER.isIn(capabilities)) {
            SCHEDULED.forEach(name -> Hook.requireClass(name.toString()));
        }
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .transform(found -> {
                    MethodInfo method = found.declaration().asMethod();
                    if (grpc.operations.containsKey(method) && canBeIntercepted(method)) {
                        found.add(AnnotationInstance.builder(
                                        DotName.createSimple("dev.curfew.internal.grpc.ServiceMethod"))
                                .build());
                    } else if (SCHEDULED.stream().anyMatch(found::hasAnnotation) && canBeIntercepted(method)) {
                        found.add(AnnotationInstance.builder(ScheduledOperation.class)
                                .value(Declarations.operationName(method))
                                .build());
                    } else if (Routes.isOperation(method)) {
                        found.add(AnnotationInstance.builder(RouteMethod.class)
                                .value(Declarations.operationName(method))
                                .build());
                    }
                }));
    }

    @BuildStep
    void clientBuilders(BuildProducer<BytecodeTransformerBuildItem> hooks, Capabilities capabilities) {
        String builder = "org.jboss.resteasy.reactive.client.impl.ClientBuilderImpl";
        if (Integration.REST_CLIENT.isIn(capabilities) || QuarkusClassLoader.isClassPresentAtRuntime(builder)) {
            Linkage.requireText(builder, "followRedirects");
            hooks.produce(Hook.atStart(builder, "build", "()", code -> {
                code.visitVarInsn(Opcodes.ALOAD, 0);
                code.visitInsn(Opcodes.DUP);
                code.visitFieldInsn(Opcodes.GETFIELD, builder.replace('.', '/'), "followRedirects", "Z");
                Hook.call(code, "client/RestClientFilter", "addTo", "(L" + builder.replace('.', '/') + ";Z)V");
            }));
        }
    }

    /** ArC intercepts by a subclass, and a record can have none. */
    static boolean canBeIntercepted(MethodInfo method) {
        return !method.isConstructor()
                && !method.isSynthetic()
                && (Modifier.isStatic(method.flags())
                        || !method.declaringClass().isRecord());
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    ServiceStartBuildItem declare(
            Capabilities capabilities,
            CombinedIndexBuildItem classes,
            GrpcMethods grpc,
            MethodsRecorder methods,
            ClientRecorder outbound) {
        IndexView index = classes.getIndex();
        grpc.operations.forEach((method, calls) -> calls.forEach(call -> methods.declare(
                Declarations.ownName(method)
                        .or(() -> Declarations.ownName(call.service(), method.declaringClass())
                                .map(service -> Operations.spell(service + "-" + method.name())))
                        .orElse(call.protocolName()),
                Declarations.annotated(method, call.service(), method.declaringClass()),
                call.protocolName())));
        // A method that cannot be covered is no operation, so a limit that is set for it stops the start.
        scheduled(index)
                .forEach(method -> methods.declare(
                        Declarations.operationName(method),
                        Declarations.annotated(method, method.declaringClass()),
                        null));
        index.getAnnotations("org.eclipse.microprofile.rest.client.inject.RegisterRestClient").stream()
                .filter(client -> client.value("configKey") != null)
                .collect(Collectors.groupingBy(
                        client -> client.value("configKey").asString(),
                        Collectors.flatMapping(
                                client -> methodNames(client.target().asClass(), classes.getComputingIndex()),
                                Collectors.toList())))
                .forEach(outbound::restClient);
        return new ServiceStartBuildItem("curfew-clients");
    }

    private static Stream<MethodInfo> scheduled(IndexView index) {
        return SCHEDULED.stream()
                .flatMap(name -> index.getAnnotations(name).stream())
                .map(found -> found.target().asMethod())
                .filter(ClientsProcessor::canBeIntercepted);
    }

    /** It only warns, since a resource may have been left out of this build. */
    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void unusedAnnotations(
            CombinedIndexBuildItem classes,
            GrpcMethods grpc,
            ResteasyReactiveResourceMethodEntriesBuildItem endpoints) {
        IndexView index = classes.getIndex();
        List<AnnotationTarget> used = new ArrayList<>();
        endpoints.getEntries().stream()
                .filter(entry -> entry.getResourceMethod().getHttpMethod() != null)
                .forEach(entry ->
                        used.addAll(Declarations.places(entry.getMethodInfo(), entry.getActualClassInfo(), index)));
        grpc.operations.values().forEach(calls -> calls.forEach(call -> used.add(call.service())));
        Stream.of(grpc.operations.keySet().stream(), scheduled(index), Routes.methods(index))
                .flatMap(methods -> methods)
                .forEach(method -> used.addAll(List.of(method, method.declaringClass())));
        Set<String> known = used.stream().map(ClientsProcessor::nameOf).collect(Collectors.toSet());
        index.getAnnotations(Deadline.class).stream()
                .map(found -> nameOf(found.target()))
                .filter(place -> !known.contains(place))
                .forEach(place -> Logger.getLogger(ClientsProcessor.class)
                        .warnf(
                                "@Deadline on %s has no effect. It is for an endpoint, a reactive route, a gRPC method or a scheduled method.",
                                place));
    }

    private static String nameOf(AnnotationTarget place) {
        return place instanceof MethodInfo method ? method.declaringClass() + "#" + method.name() : place.toString();
    }

    /** Those that make a call, of the interfaces that it extends and of its sub-resources too. */
    private static Stream<String> methodNames(ClassInfo client, IndexView index) {
        Set<ClassInfo> seen = new LinkedHashSet<>();
        for (var open = new ArrayDeque<>(List.of(client)); !open.isEmpty(); ) {
            ClassInfo next = open.remove();
            if (seen.add(next)) {
                Stream.concat(
                                next.interfaceNames().stream(),
                                next.methods().stream()
                                        .map(method -> method.returnType().name()))
                        .map(index::getClassByName)
                        .filter(type -> type != null
                                && type.isInterface()
                                && !type.name().toString().matches("(java|jakarta|io\\.smallrye)\\..*"))
                        .forEach(open::add);
            }
        }
        return seen.stream()
                .flatMap(type -> type.methods().stream())
                .filter(method -> method.declaredAnnotations().stream().anyMatch(found -> isHttpMethod(found, index)))
                .map(MethodInfo::name)
                .distinct();
    }

    private static boolean isHttpMethod(AnnotationInstance found, IndexView index) {
        ClassInfo type = index.getClassByName(found.name());
        return type != null && type.hasDeclaredAnnotation(HttpMethod.class);
    }
}
