package dev.curfew.deployment;

import dev.curfew.internal.config.DatabaseConfig;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.config.DownstreamConfig;
import dev.curfew.internal.config.IdempotencyConfig;
import dev.curfew.internal.http.EndpointMetadata;
import dev.curfew.internal.http.Gate;
import dev.curfew.internal.http.GracefulShutdown;
import dev.curfew.internal.http.HttpRecorder;
import dev.curfew.internal.http.MethodHooks;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.processor.DotNames;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.LaunchModeBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.deployment.pkg.builditem.CurateOutcomeBuildItem;
import io.quarkus.maven.dependency.ResolvedDependency;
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
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What every application gets: scopes, the gate and the hooks around its JAX-RS methods. */
class CurfewProcessor {
    /** The runtime's jar has no index, so that nothing in it is found unless a step asks for it. */
    static AdditionalBeanBuildItem beans(String... names) {
        return AdditionalBeanBuildItem.builder()
                .addBeanClasses(Stream.of(names)
                        .map(name -> "dev.curfew.internal." + name)
                        .toList())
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
                "scope.Operations",
                "scope.Announcements",
                "scope.StopPaths",
                "config.LiveSettings",
                "scope.JobRunner",
                "scope.FailureLog",
                "scope.StopLogFilter",
                "http.Endpoints",
                "http.Gate",
                "http.WorkerQueue",
                "telemetry.TimeoutAdvisor",
                "telemetry.MeasuredOperations",
                "client.DownstreamRegistry",
                "config.UnknownNames",
                micrometer ? "telemetry.MicrometerMeters" : "telemetry.Meters",
                capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)
                        ? "telemetry.OpenTelemetryTracing"
                        : "telemetry.Tracing");
    }

    @BuildStep
    void spans(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)) {
            beans.produce(beans("scope.BudgetInSpans"));
        }
    }

    /** Each is a bean, so that its names are known even where nothing injects it. */
    @BuildStep
    UnremovableBeanBuildItem settings() {
        return UnremovableBeanBuildItem.beanTypes(
                DeadlineConfig.class, DatabaseConfig.class, DownstreamConfig.class, IdempotencyConfig.class);
    }

    @BuildStep
    BytecodeTransformerBuildItem workers() {
        return Hook.insteadOfCalls(
                "org.jboss.resteasy.reactive.server.handlers.BlockingHandler",
                "resume(Ljava/util/concurrent/Executor;)V",
                code -> Hook.call(
                        code,
                        "http/WorkerQueue",
                        "resume",
                        "(Lorg/jboss/resteasy/reactive/server/core/ResteasyReactiveRequestContext;Ljava/util/concurrent/Executor;)V"));
    }

    /** The class is the handler of a write that has failed. */
    @BuildStep
    BytecodeTransformerBuildItem sharedConnections() {
        return Hook.insteadOfCalls(
                "io.quarkus.vertx.utils.VertxOutputStream$1",
                "close()Lio/vertx/core/Future;",
                code -> Hook.call(
                        code,
                        "http/SlowClients",
                        "closeUnlessShared",
                        "(Lio/vertx/core/http/HttpConnection;)Lio/vertx/core/Future;"));
    }

    @BuildStep
    MethodScannerBuildItem operations(CombinedIndexBuildItem classes) {
        return new MethodScannerBuildItem(new Declarations(classes.getIndex()));
    }

    @BuildStep
    void hooks(
            BuildProducer<GlobalHandlerCustomizerBuildItem> hooks,
            BuildProducer<PreExceptionMapperHandlerBuildItem> failures,
            BuildProducer<ShutdownListenerBuildItem> shutdown) {
        hooks.produce(new GlobalHandlerCustomizerBuildItem(new MethodHooks()));
        failures.produce(new PreExceptionMapperHandlerBuildItem(new MethodHooks.BeforeMappers(), 0));
        shutdown.produce(new ShutdownListenerBuildItem(new GracefulShutdown()));
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    ServiceStartBuildItem gate(
            HttpRecorder recorder,
            ResteasyReactiveResourceMethodEntriesBuildItem methods,
            HttpRootPathBuildItem root,
            NonApplicationRootPathBuildItem framework,
            ResteasyReactiveDeploymentBuildItem rest,
            BeanArchiveIndexBuildItem beans,
            CurateOutcomeBuildItem application,
            BuildProducer<FilterBuildItem> filters) {
        String frameworkPath = framework.getNonApplicationRootPath();
        List<EndpointMetadata> endpoints =
                Declarations.of(root.getRootPath() + "/" + rest.getApplicationPath(), methods);
        endpoints.addAll(Routes.in(beans.getIndex()));
        recorder.doesNotCover(Uncovered.in(application.getApplicationModel().getRuntimeDependencies().stream()
                .map(ResolvedDependency::getArtifactId)
                .toList()));
        recorder.declare(endpoints, root.getRootPath().startsWith(frameworkPath) ? "/q/" : frameworkPath);
        filters.produce(new FilterBuildItem(recorder.gate(), Gate.PRIORITY));
        filters.produce(FilterBuildItem.ofPreAuthenticationFailureHandler(recorder.failures()));
        return new ServiceStartBuildItem("curfew");
    }

    /** It is not for the public, so without a management port only dev mode has it. */
    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    void timeouts(
            HttpRecorder recorder,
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
