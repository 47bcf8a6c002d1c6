package dev.curfew.deployment;

import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.idempotency.IdempotencySettings;
import dev.curfew.inbound.Gate;
import dev.curfew.inbound.InboundRecorder;
import dev.curfew.inbound.LastCall;
import dev.curfew.inbound.MethodHooks;
import dev.curfew.outbound.DownstreamSettings;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.processor.DotNames;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.LaunchModeBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveDeploymentBuildItem;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveResourceMethodEntriesBuildItem;
import io.quarkus.resteasy.reactive.server.spi.GlobalHandlerCustomizerBuildItem;
import io.quarkus.resteasy.reactive.server.spi.MethodScannerBuildItem;
import io.quarkus.resteasy.reactive.server.spi.PreExceptionMapperHandlerBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import io.quarkus.vertx.http.deployment.FilterBuildItem;
import io.quarkus.vertx.http.deployment.HttpRootPathBuildItem;
import io.quarkus.vertx.http.deployment.NonApplicationRootPathBuildItem;
import io.quarkus.vertx.http.deployment.RouteBuildItem;
import io.quarkus.vertx.http.runtime.management.ManagementInterfaceBuildTimeConfig;
import java.util.Optional;
import java.util.stream.Stream;

/** What every application gets: scopes, the gate and the hooks around its JAX-RS methods. */
class CurfewProcessor {
    /** The runtime's jar has no index, so that nothing in it is found unless a step asks for it. */
    static AdditionalBeanBuildItem beans(String... names) {
        return AdditionalBeanBuildItem.builder()
                .addBeanClasses(
                        Stream.of(names).map(name -> "dev.curfew." + name).toList())
                .setDefaultScope(DotNames.SINGLETON)
                .setUnremovable()
                .build();
    }

    @BuildStep
    FeatureBuildItem feature() {
        return new FeatureBuildItem("curfew");
    }

    @BuildStep
    AdditionalBeanBuildItem core(Capabilities capabilities, Optional<MetricsCapabilityBuildItem> metrics) {
        boolean micrometer = metrics.filter(found -> found.metricsSupported(MetricsFactory.MICROMETER))
                .isPresent();
        return beans(
                "deadline.Operations",
                "deadline.Jobs",
                "deadline.FailureLog",
                "deadline.StopNoise",
                "inbound.Endpoints",
                "inbound.Gate",
                "inbound.TimeoutAdvisor",
                "outbound.Downstreams",
                "settings.UnknownNames",
                micrometer ? "telemetry.MicrometerMeters" : "telemetry.Meters",
                capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)
                        ? "telemetry.OpenTelemetryTracing"
                        : "telemetry.Tracing");
    }

    @BuildStep
    AdditionalIndexedClassesBuildItem settings(BuildProducer<UnremovableBeanBuildItem> kept) {
        String[] names = Stream.of(
                        DeadlineSettings.class,
                        DeadlineSettings.PerOperation.class,
                        DownstreamSettings.class,
                        DownstreamSettings.Named.class,
                        IdempotencySettings.class)
                .map(Class::getName)
                .toArray(String[]::new);
        kept.produce(UnremovableBeanBuildItem.beanClassNames(names));
        return new AdditionalIndexedClassesBuildItem(names);
    }

    @BuildStep
    void hooks(
            BuildProducer<MethodScannerBuildItem> scanners,
            BuildProducer<GlobalHandlerCustomizerBuildItem> hooks,
            BuildProducer<PreExceptionMapperHandlerBuildItem> failures,
            BuildProducer<ShutdownListenerBuildItem> shutdown) {
        scanners.produce(new MethodScannerBuildItem(new Declarations()));
        hooks.produce(new GlobalHandlerCustomizerBuildItem(new MethodHooks()));
        failures.produce(new PreExceptionMapperHandlerBuildItem(new MethodHooks.BeforeMappers(), 0));
        shutdown.produce(new ShutdownListenerBuildItem(new LastCall()));
    }

    /** A Quarkus that no longer does this needs no hook, so nothing is asserted. */
    @BuildStep
    void sharedConnections(BuildProducer<BytecodeTransformerBuildItem> hooks) {
        String onWriteFailure = "io.quarkus.vertx.utils.VertxOutputStream$1";
        if (QuarkusClassLoader.isClassPresentAtRuntime(onWriteFailure)) {
            hooks.produce(Hook.insteadOfAnyCalls(
                    onWriteFailure,
                    "close()Lio/vertx/core/Future;",
                    code -> Hook.call(
                            code,
                            "inbound/SlowCallers",
                            "closeUnlessShared",
                            "(Lio/vertx/core/http/HttpConnection;)Lio/vertx/core/Future;")));
        }
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    ServiceStartBuildItem gate(
            InboundRecorder recorder,
            ResteasyReactiveResourceMethodEntriesBuildItem methods,
            HttpRootPathBuildItem root,
            NonApplicationRootPathBuildItem framework,
            ResteasyReactiveDeploymentBuildItem rest,
            BuildProducer<FilterBuildItem> filters) {
        String frameworkPath = framework.getNonApplicationRootPath();
        recorder.declare(
                Declarations.of(root.getRootPath() + "/" + rest.getApplicationPath(), methods),
                root.getRootPath().startsWith(frameworkPath) ? "/q/" : frameworkPath);
        filters.produce(new FilterBuildItem(recorder.gate(), Gate.PRIORITY));
        filters.produce(FilterBuildItem.ofPreAuthenticationFailureHandler(recorder.failures()));
        return new ServiceStartBuildItem("curfew");
    }

    /** It is not for the public, so without a management port only dev mode has it. */
    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    void timeouts(
            InboundRecorder recorder,
            ManagementInterfaceBuildTimeConfig management,
            LaunchModeBuildItem launch,
            NonApplicationRootPathBuildItem paths,
            BuildProducer<RouteBuildItem> routes) {
        if (management.enabled() || launch.getLaunchMode().isDev()) {
            routes.produce(paths.routeBuilder()
                    .management()
                    .route("timeouts")
                    .handler(recorder.timeouts())
                    .build());
        }
    }
}
