package dev.curfew.deployment;

import dev.curfew.methods.MethodsRecorder;
import dev.curfew.methods.ScheduledOperation;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Brings JDBC, the REST client, the scheduler and gRPC under the deadline, where there are any. */
class ClientsProcessor {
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
                Capability.TRANSACTIONS, List.of("jdbc.JtaTransactions"),
                Capability.GRPC,
                        List.of(
                                "grpc.ServiceMethod",
                                "grpc.ServiceMethod$Calls",
                                "grpc.IncomingCalls",
                                "grpc.OutgoingCalls"));
        needed.forEach((capability, names) -> {
            if (capabilities.isPresent(capability)) {
                String[] classes =
                        names.stream().map(name -> "dev.curfew." + name).toArray(String[]::new);
                indexed.produce(new AdditionalIndexedClassesBuildItem(classes));
                beans.produce(AdditionalBeanBuildItem.builder()
                        .addBeanClasses(classes)
                        .setUnremovable()
                        .build());
            }
        });
    }

    @BuildStep
    AnnotationsTransformerBuildItem bindings(CombinedIndexBuildItem classes) {
        Set<MethodInfo> grpc = GrpcMethods.find(classes.getIndex(), classes.getComputingIndex())
                .keySet();
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .transform(found -> {
                    MethodInfo method = found.declaration().asMethod();
                    if (grpc.contains(method) && canBeIntercepted(method)) {
                        found.add(AnnotationInstance.builder(DotName.createSimple("dev.curfew.grpc.ServiceMethod"))
                                .build());
                    } else if (SCHEDULED.stream().anyMatch(found::hasAnnotation) && canBeIntercepted(method)) {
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
            MethodsRecorder methods,
            OutboundRecorder outbound) {
        IndexView index = classes.getIndex();
        List<String> limited = GrpcMethods.find(index, classes.getComputingIndex()).values().stream()
                .flatMap(List::stream)
                .collect(Collectors.toList());
        // A method that cannot be covered is no operation, so a limit that is set for it stops the start.
        List<String> unlimited = SCHEDULED.stream()
                .flatMap(name -> index.getAnnotations(name).stream())
                .map(found -> found.target().asMethod())
                .filter(ClientsProcessor::canBeIntercepted)
                .map(Declarations::operationName)
                .collect(Collectors.toList());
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
