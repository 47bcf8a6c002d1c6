package dev.curfew.policy;

import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import jakarta.ws.rs.Path;

/** Makes the resources at start, so that one that lacks a setting stops the start and not its first request. */
@Singleton
final class EagerResources {
    void make(@Observes StartupEvent start, BeanManager beans) {
        for (Bean<?> bean : beans.getBeans(Object.class, Any.Literal.INSTANCE)) {
            if (bean.getScope() == Singleton.class && bean.getBeanClass().isAnnotationPresent(Path.class)) {
                beans.getReference(bean, Object.class, beans.createCreationalContext(bean));
            }
        }
    }
}
