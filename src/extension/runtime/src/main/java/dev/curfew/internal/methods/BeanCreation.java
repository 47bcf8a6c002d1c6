package dev.curfew.internal.methods;

import dev.curfew.internal.scope.ExemptScope;
import io.quarkus.arc.InjectableBean;
import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.context.spi.CreationalContext;

/**
 * The build makes ArC create beans through these. A bean belongs to nobody's deadline, though the request
 * that first uses it makes it, and nor does a timer that it sets.
 */
public final class BeanCreation {
    private BeanCreation() {}

    public static <T> T shared(Contextual<T> bean, CreationalContext<T> creation) {
        return ExemptScope.call(false, () -> bean.create(creation));
    }

    /** Quarkus makes some of its own for every request, which do no work. */
    public static <T> T ofRequest(Contextual<T> bean, CreationalContext<T> creation) {
        return ((InjectableBean<T>) bean).getBeanClass().getName().startsWith("io.quarkus.")
                ? bean.create(creation)
                : shared(bean, creation);
    }
}
