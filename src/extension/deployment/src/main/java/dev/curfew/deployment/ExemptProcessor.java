package dev.curfew.deployment;

import dev.curfew.deadline.NoDeadline;
import dev.curfew.methods.Exempt;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import java.lang.reflect.Modifier;
import java.util.Map;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;

/** Exempts work from one caller's stop: cache loaders, {@code memoize()}, the creation of beans and {@code @NoDeadline}. */
class ExemptProcessor {
    private static final DotName CACHE_RESULT = DotName.createSimple("io.quarkus.cache.CacheResult");
    private static final String CREATION = "Ljakarta/enterprise/context/spi/CreationalContext;";
    private static final String MEMOIZE = "Lio/smallrye/mutiny/groups/UniMemoize;";

    @BuildStep
    AnnotationsTransformerBuildItem bindings(
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed, BuildProducer<AdditionalBeanBuildItem> beans) {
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
                    boolean marked = ofClass || found.hasAnnotation(NoDeadline.class);
                    if ((marked || found.hasAnnotation(CACHE_RESULT)) && ClientsProcessor.canBeIntercepted(method)) {
                        found.add(AnnotationInstance.builder(Exempt.class)
                                .add("shared", !marked)
                                .build());
                    }
                }));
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

    /** Not in Quarkus's own classes, which memoize each request's authentication: that is the request's own work. */
    @BuildStep
    void memoize(ApplicationArchivesBuildItem archives, BuildProducer<BytecodeTransformerBuildItem> hooks) {
        archives.getAllApplicationArchives().stream()
                .flatMap(archive -> archive.getIndex().getKnownUsers("io.smallrye.mutiny.groups.UniMemoize").stream())
                .map(user -> user.name().toString())
                .filter(user -> !user.matches("(io\\.quarkus|io\\.smallrye|dev\\.curfew\\.methods)\\..*"))
                .distinct()
                .forEach(user -> hooks.produce(Hook.insteadOfAnyCalls(
                        user,
                        "memoize()" + MEMOIZE,
                        code -> Hook.call(code, "methods/Memoized", "of", "(Lio/smallrye/mutiny/Uni;)" + MEMOIZE))));
    }
}
