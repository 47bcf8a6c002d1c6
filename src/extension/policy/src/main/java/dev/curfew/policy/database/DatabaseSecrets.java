package dev.curfew.policy.database;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Expressions;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps database URLs from Quarkus, which would refuse many and quote them, password and all. Also takes a password
 * in a variable as it stands: there, {@code $$} is no escape.
 */
public final class DatabaseSecrets implements ConfigSourceInterceptor {
    static final String URL = "quarkus.datasource.reactive.url";
    static final String PASSWORD = "quarkus.datasource.password";
    static final String MIGRATION_URL = "curfew.db.migration-url";

    /** The name under which the URL can still be read. */
    static final String WHOLE_URL = "database.whole-url";

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.-]+)}");

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext settings, String name) {
        return switch (name) {
            case URL -> {
                ConfigValue url = literal(settings, URL);
                yield url == null || url.getValue() == null || url.getValue().isEmpty()
                        ? url
                        : url.withValue("postgresql://hidden");
            }
            case WHOLE_URL -> literal(settings, URL);
            case PASSWORD, MIGRATION_URL -> literal(settings, name);
            default -> settings.proceed(name);
        };
    }

    private static @Nullable ConfigValue literal(ConfigSourceInterceptorContext settings, String name) {
        ConfigValue raw = Expressions.withoutExpansion(() -> settings.proceed(name));
        if (raw == null || raw.getValue() == null || !Expressions.isEnabled()) {
            return raw;
        }
        Matcher reference = REFERENCE.matcher(raw.getValue());
        if (reference.matches()) {
            ConfigValue other = Expressions.withoutExpansion(() -> settings.proceed(reference.group(1)));
            return other != null && isVariable(other) ? raw.withValue(other.getValue()) : settings.proceed(name);
        }
        return isVariable(raw) && (name.equals(PASSWORD) || !reference.find(0)) ? raw : settings.proceed(name);
    }

    private static boolean isVariable(ConfigValue value) {
        return String.valueOf(value.getSourceName()).startsWith("EnvConfigSource");
    }
}
