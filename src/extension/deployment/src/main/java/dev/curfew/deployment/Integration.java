package dev.curfew.deployment;

import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import java.util.List;

/** The parts of Quarkus that Curfew hooks into if the application has them, and the packages that it then calls. */
enum Integration {
    REST(
            "quarkus-rest",
            Capability.RESTEASY_REACTIVE,
            "io.vertx.core.",
            "io.vertx.ext.web.",
            "io.netty.",
            "io.smallrye.mutiny.",
            "io.quarkus.arc.",
            "io.quarkus.vertx.",
            "io.quarkus.runtime.",
            "io.quarkus.resteasy.",
            "org.jboss.resteasy.reactive.server."),
    REACTIVE_POOL(
            "quarkus-reactive-pg-client",
            Capability.REACTIVE_PG_CLIENT,
            "io.vertx.sqlclient.",
            "io.vertx.pgclient.",
            "io.quarkus.reactive."),
    AGROAL("quarkus-agroal", Capability.AGROAL, "io.agroal."),
    HIBERNATE_REACTIVE("quarkus-hibernate-reactive", Capability.HIBERNATE_REACTIVE, "org.hibernate.reactive."),
    JTA("quarkus-narayana-jta", Capability.TRANSACTIONS),
    REST_CLIENT("quarkus-rest-client", Capability.REST_CLIENT_REACTIVE, "org.jboss.resteasy.reactive.client."),
    FAULT_TOLERANCE(
            "quarkus-smallrye-fault-tolerance", Capability.SMALLRYE_FAULT_TOLERANCE, "io.smallrye.faulttolerance."),
    ROUTES("quarkus-reactive-routes", "io.quarkus.reactive-routes"),
    CACHE("quarkus-cache", Capability.CACHE),
    SCHEDULER("quarkus-scheduler", Capability.SCHEDULER),
    GRPC("quarkus-grpc", Capability.GRPC, "io.grpc.", "io.quarkus.grpc.");

    final String artifact;
    final String capability;

    @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
    final List<String> packages;

    Integration(String artifact, String capability, String... packages) {
        this.artifact = artifact;
        this.capability = capability;
        this.packages = List.of(packages);
    }

    boolean isIn(Capabilities application) {
        return application.isPresent(capability);
    }
}
