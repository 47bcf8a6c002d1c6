package dev.curfew.internal.idempotent;

import io.quarkus.arc.InjectableInstance;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import java.util.List;

/** Those of Hibernate ORM. */
@Singleton
final class OrmSessions extends Sessions {
    private final List<EntityManager> units;

    OrmSessions(@Any InjectableInstance<EntityManager> units) {
        this.units = units.listActive();
    }

    @Override
    void flush() {
        units.forEach(EntityManager::flush);
    }
}
