package dev.curfew.deployment;

import dev.curfew.internal.config.MissingHook;
import io.quarkus.builder.Version;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.CapabilityBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.pkg.builditem.CurateOutcomeBuildItem;
import io.quarkus.maven.dependency.ResolvedDependency;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Fails the build where Curfew would otherwise lose a protection in silence, or fail at its first use. */
class CompatibilityProcessor {
    private static final Runtime.Version OLDEST = Runtime.Version.parse("3.33");

    /** It poses as a source of capabilities, and so speaks before Quarkus's own check of those does. */
    @BuildStep
    void platform(CurateOutcomeBuildItem application, BuildProducer<CapabilityBuildItem> unused) {
        requireVersion(Version.getVersion());
        for (String classic : List.of("quarkus-resteasy", "quarkus-resteasy-client")) {
            if (find(application, "io.quarkus", classic).isPresent()) {
                throw new ConfigurationException(
                        "Curfew does not work with RESTEasy Classic. Replace " + classic + " and its add-ons with "
                                + classic.replace("resteasy", "rest") + " and its add-ons, or remove quarkus-curfew.");
            }
        }
    }

    static void requireVersion(String quarkus) {
        if (Runtime.Version.parse(quarkus.replaceFirst("^(\\d+(\\.[1-9]\\d*)?).*", "$1"))
                        .compareTo(OLDEST)
                < 0) {
            throw new ConfigurationException("Curfew needs Quarkus " + OLDEST + " or newer, and this is " + quarkus
                    + ". Update Quarkus, or remove quarkus-curfew.");
        }
    }

    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void libraries(CurateOutcomeBuildItem application, Capabilities capabilities) {
        List<String> packages = new ArrayList<>();
        for (Integration integration : Integration.values()) {
            if (integration.isIn(capabilities)) {
                packages.addAll(integration.packages);
            } else if (find(application, "io.quarkus", integration.artifact).isPresent()) {
                throw new MissingHook("capability " + integration.capability + " in " + integration.artifact);
            }
        }
        if (JdbcProcessor.hasPostgres(capabilities)) {
            packages.add("org.postgresql.");
        }
        var linkage = new Linkage(packages);
        linkage.check(Declarations.class.getName());
        check(linkage, find(application, "dev.curfew", "quarkus-curfew").orElseThrow());
        find(application, "dev.curfew", "quarkus-curfew-policy").ifPresent(policy -> {
            check(linkage, policy);
            Linkage.requireText("io.vertx.core.http.impl.HttpServerWorker", "httpDecoder");
        });
    }

    private static void check(Linkage linkage, ResolvedDependency ours) {
        ours.getContentTree().walk(file -> {
            String name = file.getRelativePath("/");
            if (name.endsWith(".class")) {
                linkage.check(name.replaceFirst("\\.class$", "").replace('/', '.'));
            }
        });
    }

    /** Our Netty handlers take their place beside one that Vert.x has given this name. */
    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void handlerNames(Capabilities capabilities) {
        Linkage.requireText("io.vertx.core.http.impl.HttpChannelConnector", "codec");
        if (Integration.REACTIVE_POOL.isIn(capabilities)) {
            Linkage.requireText("io.vertx.pgclient.impl.PgSocketConnection", "codec");
        }
    }

    private static Optional<ResolvedDependency> find(
            CurateOutcomeBuildItem application, String group, String artifact) {
        return application.getApplicationModel().getRuntimeDependencies().stream()
                .filter(found -> found.getGroupId().equals(group)
                        && found.getArtifactId().equals(artifact))
                .findFirst();
    }
}
