package dev.curfew.deployment;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.deadline.Operations;
import dev.curfew.methods.Bounded;
import dev.curfew.methods.MethodsRecorder;
import dev.curfew.methods.ScheduledOperation;
import dev.curfew.methods.Stopped;
import dev.curfew.outbound.OutboundRecorder;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.ClassType;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;

/** Brings JDBC, the REST client, Fault Tolerance, the scheduler and gRPC under the deadline, where there are any. */
class ClientsProcessor {
    private static final String GUARDS = "org.eclipse.microprofile.faulttolerance.";
    private static final DotName RETRY = DotName.createSimple(GUARDS + "Retry");
    private static final DotName BREAKER = DotName.createSimple(GUARDS + "CircuitBreaker");
    private static final DotName RETRY_WHEN = DotName.createSimple("io.smallrye.faulttolerance.api.RetryWhen");
    private static final DotName GRPC_SERVICE = DotName.createSimple("io.quarkus.grpc.GrpcService");
    private static final List<DotName> SCHEDULED = Stream.of("", "$Schedules")
            .map(inner -> DotName.createSimple("io.quarkus.scheduler.Scheduled" + inner))
            .toList();

    @BuildStep
    void classes(
            Capabilities capabilities,
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed,
            BuildProducer<AdditionalBeanBuildItem> beans) {
        Map<String, List<String>> needed = Map.of(
                Capability.AGROAL, List.of("jdbc.Wrapped", "jdbc.Wrapped$Creation"),
                Capability.SMALLRYE_FAULT_TOLERANCE, List.of("methods.Bounded", "methods.Bounded$Calls"),
                Capability.SCHEDULER, List.of("methods.ScheduledOperation", "methods.ScheduledOperation$Runs"),
                Capability.GRPC,
                        List.of(
                                "methods.Bounded",
                                "methods.Bounded$Calls",
                                "grpc.IncomingCalls",
                                "grpc.OutgoingCalls"));
        needed.forEach((capability, names) -> {
            if (capabilities.isPresent(capability)) {
                String[] classes =
                        names.stream().map(name -> "dev.curfew." + name).toArray(String[]::new);
                indexed.produce(new AdditionalIndexedClassesBuildItem(classes));
                beans.produce(new AdditionalBeanBuildItem(classes));
            }
        });
    }

    @BuildStep
    AnnotationsTransformerBuildItem bindings(Capabilities capabilities) {
        boolean guards = capabilities.isPresent(Capability.SMALLRYE_FAULT_TOLERANCE);
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.builder()
                .transform(found -> {
                    if (guards && (found.hasAnnotation(RETRY) || found.hasAnnotation(BREAKER))) {
                        found.add(Bounded.class);
                        if (!found.hasAnnotation(
                                RETRY_WHEN)) { // It rules abortOn out. Each further try then fails at once.
                            addStopped(found, RETRY, "abortOn");
                        }
                        addStopped(found, BREAKER, "skipOn");
                    } else if (found.declaration() instanceof MethodInfo method && isGrpc(method)) {
                        found.add(Bounded.class);
                    }
                    if (!(found.declaration() instanceof MethodInfo method)) {
                        return;
                    }
                    if (SCHEDULED.stream().anyMatch(found::hasAnnotation)) {
                        found.add(AnnotationInstance.builder(ScheduledOperation.class)
                                .value(Declarations.operationName(method))
                                .build());
                    } else if (method.name().equals("createDataSource")
                            && method.declaringClass()
                                    .name()
                                    .toString()
                                    .equals("io.quarkus.agroal.runtime.DataSources")) {
                        found.add(AnnotationInstance.builder(DotName.createSimple("dev.curfew.jdbc.Wrapped"))
                                .build());
                    }
                }));
    }

    private static void addStopped(AnnotationTransformation.TransformationContext found, DotName guard, String member) {
        for (AnnotationInstance own : found.annotations().stream()
                .filter(each -> each.name().equals(guard))
                .toList()) {
            var types = new ArrayList<>(List.of(
                    own.value(member) == null ? new Type[0] : own.value(member).asClassArray()));
            types.add(ClassType.create(Stopped.class));
            found.remove(own::equals);
            found.add(AnnotationInstance.builder(guard)
                    .addAll(own.values().stream()
                            .filter(value -> !value.name().equals(member))
                            .toList())
                    .add(member, types.toArray(Type[]::new))
                    .build());
        }
    }

    /** The methods that gRPC generates take a message or a stream, and yield one or take an observer. */
    private static boolean isGrpc(MethodInfo method) {
        return method.declaringClass().hasDeclaredAnnotation(GRPC_SERVICE)
                && Modifier.isPublic(method.flags())
                && !method.isSynthetic()
                && Stream.concat(Stream.of(method.returnType()), method.parameterTypes().stream())
                        .anyMatch(type -> type.name()
                                .toString()
                                .matches("io\\.smallrye\\.mutiny\\.(Uni|Multi)|io\\.grpc\\.stub\\.StreamObserver"));
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    ServiceStartBuildItem declare(
            Capabilities capabilities,
            CombinedIndexBuildItem classes,
            MethodsRecorder methods,
            OutboundRecorder outbound) {
        IndexView index = classes.getIndex();
        List<String> limited = new ArrayList<>();
        List<String> unlimited = new ArrayList<>();
        SCHEDULED.forEach(name -> index.getAnnotations(name)
                .forEach(found ->
                        unlimited.add(Declarations.operationName(found.target().asMethod()))));
        for (AnnotationInstance found : index.getAnnotations(GRPC_SERVICE)) {
            if (found.target() instanceof ClassInfo service
                    && !service.name().toString().startsWith("io.quarkus.")) {
                DotName generated = service.superName().toString().endsWith("ImplBase")
                        ? service.superName()
                        : service.interfaceNames().stream().findFirst().orElse(service.name());
                String name = generated.toString().replaceFirst(".*[.$]", "").replaceFirst("ImplBase$", "");
                service.methods().stream()
                        .filter(ClientsProcessor::isGrpc)
                        .filter(method -> !method.hasDeclaredAnnotation(NoDeadline.class)
                                && !service.hasDeclaredAnnotation(NoDeadline.class))
                        .forEach(method -> limited.add(Operations.spell(name + "-" + method.name())));
            }
        }
        methods.declare(limited, unlimited);
        outbound.claim(index.getAnnotations("org.eclipse.microprofile.rest.client.inject.RegisterRestClient").stream()
                .filter(client -> client.value("configKey") != null)
                .map(client -> client.value("configKey").asString())
                .collect(Collectors.toList()));
        Stream.of("mysql", "mssql", "db2", "oracle")
                .filter(kind -> capabilities.isPresent("io.quarkus.reactive-" + kind + "-client"))
                .forEach(kind -> methods.leftAlone("the reactive " + kind + " datasources"));
        return new ServiceStartBuildItem("curfew-clients");
    }
}
