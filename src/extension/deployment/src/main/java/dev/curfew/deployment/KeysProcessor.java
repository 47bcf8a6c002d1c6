package dev.curfew.deployment;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.idempotency.Keys;
import dev.curfew.idempotency.Step;
import dev.curfew.internal.idempotent.StepsRecorder;
import dev.curfew.internal.keys.AnswerWriter;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.builder.item.SimpleBuildItem;
import io.quarkus.deployment.ApplicationArchive;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.IsTest;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import io.quarkus.resteasy.reactive.server.spi.GlobalHandlerCustomizerBuildItem;
import io.quarkus.smallrye.openapi.deployment.spi.AddToOpenAPIDefinitionBuildItem;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.CompositeIndex;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.objectweb.asm.Opcodes;

/** Adds the table of keys, {@code /outcomes} and the interceptors of {@link Idempotent} to an application that uses them. */
class KeysProcessor {
    private static final String INTERNAL = "dev.curfew.internal.";
    private static final String REST = "org.jboss.resteasy.reactive.server.";

    /** What the application's own code has. */
    public static final class Uses extends SimpleBuildItem {
        final boolean keys;
        final List<MethodInfo> idempotent;
        final List<MethodInfo> steps;

        Uses(boolean keys, List<MethodInfo> idempotent, List<MethodInfo> steps) {
            this.keys = keys;
            this.idempotent = idempotent;
            this.steps = steps;
        }

        boolean reactive() {
            return idempotent.stream().anyMatch(IdempotentRules::isReactive);
        }

        boolean blocking() {
            return !idempotent.stream().allMatch(IdempotentRules::isReactive);
        }
    }

    @BuildStep
    Uses uses(ApplicationArchivesBuildItem archives, Capabilities capabilities) {
        IndexView index = CompositeIndex.create(archives.getAllApplicationArchives().stream()
                .map(ApplicationArchive::getIndex)
                .toList());
        var uses = new Uses(
                !index.getKnownUsers(Keys.class).isEmpty(),
                methodsWith(Idempotent.class, index),
                methodsWith(Step.class, index));
        boolean enlists = !ConfigProvider.getConfig()
                .getOptionalValue("quarkus.datasource.jdbc.transactions", String.class)
                .orElse("")
                .equalsIgnoreCase("disabled");
        for (MethodInfo method : uses.idempotent) {
            IdempotentRules.requireNoOverride(method, index);
            IdempotentRules.require(
                    IdempotentRules.isReactive(method) || (Integration.AGROAL.isIn(capabilities) && enlists),
                    method,
                    "needs a default JDBC datasource that takes part in transactions, or else a Uni and @WithTransaction");
        }
        Set<String> names = new HashSet<>();
        uses.steps.forEach(step -> IdempotentRules.checkStep(step, names, index));
        return uses;
    }

    private static List<MethodInfo> methodsWith(Class<? extends Annotation> annotation, IndexView index) {
        return index.getAnnotations(annotation).stream()
                .map(AnnotationInstance::target)
                .map(place -> {
                    IdempotentRules.require(
                            place instanceof MethodInfo, place, "must stand on each method, and not on a class");
                    return place.asMethod();
                })
                .toList();
    }

    @BuildStep
    void beans(
            Uses uses,
            Capabilities capabilities,
            BuildProducer<AdditionalBeanBuildItem> beans,
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed,
            BuildProducer<GlobalHandlerCustomizerBuildItem> hooks) {
        if (!uses.keys && uses.idempotent.isEmpty()) {
            return;
        }
        List<String> names = new ArrayList<>(List.of("keys.KeyTable", "keys.OutcomeResource"));
        List<String> interceptors = new ArrayList<>();
        names.add(uses.keys || uses.reactive() ? "keys.ReactiveKeyClient" : "keys.JdbcKeyClient");
        if (uses.keys) {
            names.add("keys.KeyStore");
        }
        if (!uses.idempotent.isEmpty()) {
            names.addAll(List.of("idempotent.KeyColumns", "idempotent.Answers"));
        }
        if (uses.blocking()) {
            boolean orm = capabilities.isPresent(Capability.HIBERNATE_ORM);
            names.addAll(List.of(
                    "keys.JdbcRows",
                    "idempotent.Jta",
                    "idempotent.AbandonedKeys",
                    orm ? "idempotent.OrmSessions" : "idempotent.Sessions"));
            interceptors.addAll(List.of("JtaKeys", "JtaSteps", "JoinedJta"));
        }
        if (uses.reactive() && QuarkusClassLoader.isClassPresentAtRuntime(IdempotentRules.WITH_TRANSACTION)) {
            Hook.requireClass("io.quarkus.hibernate.reactive.panache.common.runtime.SessionOperations");
            interceptors.addAll(List.of("ReactiveKeys", "ReactiveTransactions"));
        }
        beans.produce(CurfewProcessor.beans(names.toArray(String[]::new)));
        beans.produce(new AdditionalBeanBuildItem(interceptors.stream()
                .map(name -> INTERNAL + "idempotent." + name)
                .toArray(String[]::new)));
        beans.produce(new AdditionalBeanBuildItem(Idempotent.class, Step.class));
        indexed.produce(new AdditionalIndexedClassesBuildItem(INTERNAL + "keys.OutcomeResource"));
        hooks.produce(new GlobalHandlerCustomizerBuildItem(new AnswerWriter()));
    }

    @BuildStep
    void bodies(Uses uses, BuildProducer<BytecodeTransformerBuildItem> hooks) {
        String request = "(L" + REST.replace('.', '/') + "core/ResteasyReactiveRequestContext;)";
        if (!uses.idempotent.isEmpty()) {
            hooks.produce(Hook.atStart(REST + "handlers.RequestDeserializeHandler", "handle", request, code -> {
                code.visitVarInsn(Opcodes.ALOAD, 1);
                Hook.call(code, "idempotent/KeyedRequest", "keepBody", request + "V");
            }));
        }
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    ServiceStartBuildItem declare(
            Uses uses,
            ResteasyReactiveResourceMethodEntriesBuildItem endpoints,
            CombinedIndexBuildItem classes,
            StepsRecorder recorder)
            throws ClassNotFoundException {
        for (MethodInfo method : uses.idempotent) {
            IdempotentRules.require(
                    endpoints.getEntries().stream()
                            .anyMatch(entry -> method.equals(entry.getMethodInfo())
                                    || method.equals(Declarations.implementation(
                                            entry.getMethodInfo(), entry.getActualClassInfo(), classes.getIndex()))),
                    method,
                    "must be a JAX-RS method");
        }
        if (uses.blocking()) {
            recorder.declare(uses.steps.stream()
                    .map(step -> step.declaringClass().name().toString())
                    .distinct()
                    .collect(Collectors.toList()));
        }
        return new ServiceStartBuildItem("curfew-keys");
    }

    @BuildStep
    UnremovableBeanBuildItem steps() {
        return UnremovableBeanBuildItem.beanClassAnnotation(DotName.createSimple(Step.class));
    }

    @BuildStep
    void openApi(
            Uses uses,
            Capabilities capabilities,
            CombinedIndexBuildItem classes,
            BuildProducer<AddToOpenAPIDefinitionBuildItem> filters) {
        if (!uses.idempotent.isEmpty() && capabilities.isPresent(Capability.SMALLRYE_OPENAPI)) {
            filters.produce(
                    new AddToOpenAPIDefinitionBuildItem(new KeysInOpenApi(uses.idempotent, classes.getIndex()), null));
        }
    }

    /** Makes the test's database injectable. */
    @BuildStep(onlyIf = IsTest.class)
    void testing(BuildProducer<AdditionalBeanBuildItem> beans) {
        String producer = "dev.curfew.testing.dev.TestBeans";
        if (QuarkusClassLoader.isClassPresentAtRuntime(producer)) {
            beans.produce(new AdditionalBeanBuildItem(producer));
        }
    }
}
