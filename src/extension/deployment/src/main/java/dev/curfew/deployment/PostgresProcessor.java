package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.internal.reactive.ReactiveRecorder;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.builder.item.SimpleBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.ApplicationStartBuildItem;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.DotName;

/** Puts Curfew's connections behind the reactive pool of every PostgreSQL datasource. */
class PostgresProcessor {
    private static final DotName CREATOR = DotName.createSimple("io.quarkus.reactive.pg.client.PgPoolCreator");
    private static final DotName NAMED = DotName.createSimple("io.quarkus.reactive.datasource.ReactiveDataSource");

    @BuildStep
    void beans(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (Integration.REACTIVE_POOL.isIn(capabilities)) {
            beans.produce(CurfewProcessor.beans("reactive.ConnectionPools", "reactive.ReactiveDatabase"));
        }
    }

    /** Any setting may declare a datasource. A creator for one of another kind, or for none, is never asked for. */
    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    Creators creators(
            Capabilities capabilities,
            ReactiveRecorder recorder,
            BeanDiscoveryFinishedBuildItem discovered,
            BuildProducer<SyntheticBeanBuildItem> beans) {
        if (!Integration.REACTIVE_POOL.isIn(capabilities)) {
            return new Creators(List.of());
        }
        Hook.requireClass(CREATOR.toString());
        Set<String> names = new TreeSet<>(Set.of(""));
        for (String setting : ConfigProvider.getConfig().getPropertyNames()) {
            Matcher named = Pattern.compile("quarkus\\.datasource\\.(?:\"(.+)\"|([^.]+))\\..+")
                    .matcher(setting);
            if (named.matches()) {
                names.add(requireNonNullElse(named.group(1), named.group(2)));
            }
        }
        for (var own : discovered.beanStream().withBeanType(CREATOR)) {
            names.remove(
                    own.getQualifier(NAMED).map(name -> name.value().asString()).orElse(""));
        }
        for (String name : names) {
            var creator = SyntheticBeanBuildItem.configure(CREATOR)
                    .scope(Singleton.class)
                    .unremovable()
                    .setRuntimeInit()
                    .supplier(recorder.creator(name.isEmpty() ? "<default>" : name));
            beans.produce((name.isEmpty()
                            ? creator
                            : creator.addQualifier(AnnotationInstance.builder(NAMED)
                                    .value(name)
                                    .build()))
                    .done());
        }
        return new Creators(
                names.stream().map(name -> name.isEmpty() ? "<default>" : name).collect(Collectors.toList()));
    }

    /** The datasources that have a creator of ours. */
    public static final class Creators extends SimpleBuildItem {
        final List<String> datasources;

        Creators(List<String> datasources) {
            this.datasources = datasources;
        }
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(ApplicationStartBuildItem.class)
    void checkCreated(Creators creators, ReactiveRecorder recorder) {
        if (!creators.datasources.isEmpty()) {
            recorder.checkCreated(creators.datasources);
        }
    }
}
