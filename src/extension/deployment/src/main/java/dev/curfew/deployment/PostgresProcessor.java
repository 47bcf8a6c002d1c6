package dev.curfew.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.idempotency.AnswerWriter;
import dev.curfew.postgres.PostgresRecorder;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.resteasy.reactive.server.spi.GlobalHandlerCustomizerBuildItem;
import jakarta.inject.Singleton;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.DotName;

/** Puts Curfew's connections behind the reactive pool of every PostgreSQL datasource, and adds keys if they are used. */
class PostgresProcessor {
    private static final DotName CREATOR = DotName.createSimple("io.quarkus.reactive.pg.client.PgPoolCreator");
    private static final DotName NAMED = DotName.createSimple("io.quarkus.reactive.datasource.ReactiveDataSource");

    @BuildStep
    void beans(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (capabilities.isPresent(Capability.REACTIVE_PG_CLIENT)) {
            beans.produce(CurfewProcessor.beans("postgres.ConnectionPools", "postgres.Database"));
        }
    }

    /** A creator for a datasource of another kind is never asked for. */
    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    void creators(
            Capabilities capabilities,
            PostgresRecorder recorder,
            BeanDiscoveryFinishedBuildItem discovered,
            BuildProducer<SyntheticBeanBuildItem> beans) {
        if (!capabilities.isPresent(Capability.REACTIVE_PG_CLIENT)) {
            return;
        }
        Set<String> names = new TreeSet<>(Set.of(""));
        for (String setting : ConfigProvider.getConfig().getPropertyNames()) {
            Matcher named = Pattern.compile("quarkus\\.datasource\\.(?:\"(.+)\"|([^.]+))\\.db-kind")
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
    }

    @BuildStep
    void keys(
            ApplicationArchivesBuildItem archives,
            BuildProducer<AdditionalBeanBuildItem> beans,
            BuildProducer<AdditionalIndexedClassesBuildItem> indexed,
            BuildProducer<GlobalHandlerCustomizerBuildItem> hooks) {
        if (archives.getAllApplicationArchives().stream()
                .anyMatch(archive -> !archive.getIndex()
                        .getKnownUsers("dev.curfew.idempotency.Keys")
                        .isEmpty())) {
            beans.produce(
                    CurfewProcessor.beans("idempotency.Keys", "idempotency.KeyTable", "idempotency.OutcomeResource"));
            indexed.produce(new AdditionalIndexedClassesBuildItem("dev.curfew.idempotency.OutcomeResource"));
            hooks.produce(new GlobalHandlerCustomizerBuildItem(new AnswerWriter()));
        }
    }
}
