package dev.curfew.deployment;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.internal.methods.Exempt;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import jakarta.enterprise.event.Observes;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;

/** Exempts work from one caller's stop: cache loaders, {@code memoize()}, the creation of beans, observers of a transaction's outcome and {@code @NoDeadline}. */
class ExemptProcessor {
    private static final DotName CACHE_RESULT = DotName.createSimple("io.quarkus.cache.CacheResult");
    private static final String CACHE = "io.quarkus.cache.Cache";
    private static final String CAFFEINE_CACHE = "io.quarkus.cache.CaffeineCache";
    private static final DotName OBSERVES = DotName.createSimple(Observes.class);
    private static final String CREATION = "Ljakarta/enterprise/context/spi/CreationalContext;";
    private static final String UNI = "Lio/smallrye/mutiny/Uni;";
    private static final Pattern CACHE_LOADS = Pattern.compile("io/quarkus/cache/.*Cache\\.get(Async)?\\(.*\\)" + UNI);
    private static final String MEMOIZE = "Lio/smallrye/mutiny/groups/UniMemoize;";

    @BuildStep
    AnnotationsTransformerBuildItem bindings(
            Capabilities capabilities,
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed,
            BuildProducer<AdditionalBeanBuildItem> beans) {
        if (Integration.CACHE.isIn(capabilities)) {
            Hook.requireClass(CACHE_RESULT.toString());
            Hook.requireClass(CAFFEINE_CACHE);
            Stream.of("get", "getAsync").forEach(load -> Linkage.requireText(CACHE, load));
        }
        String[] classes = {Exempt.class.getName(), Exempt.Calls.class.getName()};
        indexed.produce(new AdditionalIndexedClassesBuildItem(classes));
        beans.produce(new AdditionalBeanBuildItem(classes));
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .transform(found -> {
                    MethodInfo method = found.declaration().asMethod();
                    ClassInfo type = method.declaringClass();
                    boolean ofClass = type.hasDeclaredAnnotation(NoDeadline.class)
                            && !Modifier.isPrivate(method.flags())
                            && !Modifier.isStatic(method.flags());
                    boolean marked = ofClass || found.hasAnnotation(NoDeadline.class) || observesOutcome(method);
                    if ((marked || found.hasAnnotation(CACHE_RESULT)) && ClientsProcessor.canBeIntercepted(method)) {
                        found.add(AnnotationInstance.builder(Exempt.class)
                                .add("shared", !marked)
                                .build());
                    }
                }));
    }

    /** Its transaction has ended by then, and the code that made it can neither see its failure nor make up for it. */
    private static boolean observesOutcome(MethodInfo method) {
        return !Modifier.isPrivate(method.flags())
                && method.annotations(OBSERVES).stream()
                        .map(observes -> observes.value("during"))
                        .anyMatch(phase -> phase != null && phase.asEnum().startsWith("AFTER_"));
    }

    /** For the methods that a marked class inherits. */
    @BuildStep
    AnnotationsTransformerBuildItem classBindings() {
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forClasses()
                .whenAnyMatch(NoDeadline.class)
                .whenClass(type -> !type.isRecord())
                .transform(found -> found.add(Exempt.class)));
    }

    @BuildStep
    void beanCreation(BuildProducer<BytecodeTransformerBuildItem> hooks) {
        Map.of("AbstractSharedContext", "shared", "CurrentManagedContext$1", "ofRequest")
                .forEach((context, method) -> hooks.produce(Hook.insteadOfCalls(
                        "io.quarkus.arc.impl." + context,
                        "create(" + CREATION + ")Ljava/lang/Object;",
                        code -> Hook.call(
                                code,
                                "methods/BeanCreation",
                                method,
                                "(Ljakarta/enterprise/context/spi/Contextual;" + CREATION + ")Ljava/lang/Object;"))));
    }

    @BuildStep
    void sharedLoaders(ApplicationArchivesBuildItem archives, BuildProducer<BytecodeTransformerBuildItem> hooks) {
        usersOf(archives, "io.smallrye.mutiny.groups.UniMemoize")
                .forEach(user -> hooks.produce(Hook.insteadOfAnyCalls(
                        user,
                        "memoize()" + MEMOIZE,
                        code -> Hook.call(code, "methods/Memoized", "of", "(" + UNI + ")" + MEMOIZE))));
        usersOf(archives, CACHE, CAFFEINE_CACHE, "io.quarkus.cache.redis.runtime.RedisCache")
                .forEach(user -> hooks.produce(Hook.afterAnyCalls(
                        user,
                        CACHE_LOADS,
                        code -> Hook.call(code, "methods/Memoized", "cached", "(" + UNI + ")" + UNI))));
    }

    /** Not Quarkus's own classes, which memoize each request's authentication: that is the request's own work. */
    private static Stream<String> usersOf(ApplicationArchivesBuildItem archives, String... types) {
        return archives.getAllApplicationArchives().stream()
                .flatMap(archive -> Stream.of(types).flatMap(type -> archive.getIndex().getKnownUsers(type).stream()))
                .map(user -> user.name().toString())
                .filter(user -> !user.matches("(io\\.quarkus|io\\.smallrye|dev\\.curfew\\.internal)\\..*"))
                .distinct();
    }
}
