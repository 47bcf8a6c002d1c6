package dev.curfew.deployment;

import dev.curfew.internal.client.ClientRecorder;
import dev.curfew.internal.methods.MethodsRecorder;
import dev.curfew.internal.methods.ScheduledOperation;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Brings the REST client, the scheduler and gRPC under the deadline, where there are any. */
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
                Integration.AGROAL, List.of("jdbc.DataSourceHook"),
                Integration.JTA, List.of("jdbc.JtaTransactions"),
                Integration.FAULT_TOLERANCE, List.of("methods.Bounded", "methods.Bounded$Calls"),
                Integration.SCHEDULER, List.of("methods.ScheduledOperation", "methods.ScheduledOperation$Runs"),
                Integration.GRPC,
                        List.of(
                                "grpc.ServiceMethod",
                                "grpc.ServiceMethod$Calls",
                                "grpc.IncomingCalls",
                                "grpc.OutgoingCalls"));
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
                    }
                }));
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
        List<String> limited =
                grpc.operations.values().stream().flatMap(List::stream).collect(Collectors.toList());
        // A method that cannot be covered is no operation, so a limit that is set for it stops the start.
        List<MethodInfo> scheduled = SCHEDULED.stream()
                .flatMap(name -> index.getAnnotations(name).stream())
                .map(found -> found.target().asMethod())
                .filter(ClientsProcessor::canBeIntercepted)
                .toList();
        Map<String, String> ranks = new HashMap<>();
        scheduled.forEach(method -> ranks.put(
                Declarations.operationName(method), Declarations.criticality(method, method.declaringClass())));
        grpc.operations.forEach((method, names) ->
                names.forEach(name -> ranks.put(name, Declarations.criticality(method, method.declaringClass()))));
        ranks.values().removeIf(String::isEmpty);
        methods.declare(
                limited, scheduled.stream().map(Declarations::operationName).collect(Collectors.toList()), ranks);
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
