package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** JDBC's interfaces have hundreds of methods, of which a handful matter here. */
final class Proxies {
    interface Handler {
        @Nullable
        Object handle(Object proxy, Method method, Object @Nullable [] arguments) throws SQLException;
    }

    private Proxies() {}

    static <T> T of(Class<T> type, Handler handler) {
        return type.cast(Proxy.newProxyInstance(
                Proxies.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "equals" -> Boolean.valueOf(isSame(proxy, arguments[0]));
                    case "hashCode" -> Integer.valueOf(System.identityHashCode(proxy));
                    default -> handler.handle(proxy, method, arguments);
                }));
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object proxy, Object other) {
        return proxy == other;
    }

    static @Nullable Object pass(Object target, Method method, Object @Nullable [] arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            } else if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw (SQLException) requireNonNull(e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
