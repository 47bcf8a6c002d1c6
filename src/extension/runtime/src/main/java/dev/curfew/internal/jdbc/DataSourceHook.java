package dev.curfew.internal.jdbc;

import dev.curfew.internal.config.LiveSettings;
import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.scope.Announcements;
import io.agroal.api.AgroalDataSource;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.InjectableBean;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;

/** The build passes each datasource that Quarkus makes through {@link #wrap}, since there is no public hook for that. */
@Singleton
public final class DataSourceHook {
    DataSourceHook() {}

    public static AgroalDataSource wrap(AgroalDataSource stock, String datasource) throws ReflectiveOperationException {
        String name = datasource.replace("<default>", "default");
        if (!isPostgres(stock)) {
            Arc.container()
                    .instance(Announcements.class)
                    .get()
                    .doesNotCover("the datasource " + name + " (not PostgreSQL)");
            return stock;
        } else if (Arc.container().instance(LiveSettings.class).get().atStart().isOff()) {
            return stock;
        }
        return (AgroalDataSource) Thread.currentThread()
                .getContextClassLoader()
                .loadClass(DataSourceHook.class.getPackageName() + ".generated.DataSourceWrapper")
                .getConstructor(String.class, AgroalDataSource.class)
                .newInstance(name, stock);
    }

    /** Stops the start if Quarkus has made one in another way. */
    void check(@Observes @Priority(Integer.MAX_VALUE - 1) StartupEvent start, LiveSettings settings) {
        if (settings.atStart().isOff()) {
            return;
        }
        for (var found : Arc.container()
                .select(AgroalDataSource.class, Any.Literal.INSTANCE)
                .handles()) {
            InjectableBean<AgroalDataSource> bean = found.getBean();
            if (bean.getKind() == InjectableBean.Kind.SYNTHETIC && bean.isActive()) {
                AgroalDataSource made = ClientProxy.unwrap(found.get());
                if (!(made instanceof DataSourceWrapper) && isPostgres(made)) {
                    throw new MissingHook(
                            "call of DataSources.createDataSource for the datasource " + bean.getQualifiers());
                }
            }
        }
    }

    private static boolean isPostgres(AgroalDataSource source) {
        return source.getConfiguration()
                .connectionPoolConfiguration()
                .connectionFactoryConfiguration()
                .jdbcUrl()
                .startsWith("jdbc:postgresql:");
    }
}
