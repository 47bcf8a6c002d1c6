package dev.curfew.internal.config;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/**
 * Spells out the property behind a variable such as {@code CURFEW_OPERATIONS_CREATE_ORDER_P99}, whose underscores
 * stand for both dots and dashes. It supplies names only; the values still come from the environment.
 */
public final class EnvironmentNames implements ConfigSource {
    private static final String OF_CALL =
            "(url|token-file|hedge-after|tls-configuration-name|derive-keys|propagate|[a-z]+-timeout|[a-z]+-delay|max-[a-z]+)";
    private static final List<Pattern> NAMED = List.of(
            Pattern.compile("curfew-(operations)-(.+)-(p99|limit|mode|criticality|max-statement-time)"),
            Pattern.compile("curfew-(downstream)-(.+)-(methods)-(.+)-" + OF_CALL),
            Pattern.compile("curfew-(downstream)-(.+)-" + OF_CALL));

    @Override
    public Set<String> getPropertyNames() {
        Set<String> names = new HashSet<>();
        for (String variable : System.getenv().keySet()) {
            for (Pattern pattern : NAMED) {
                Matcher parts =
                        pattern.matcher(variable.toLowerCase(Locale.ROOT).replace('_', '-'));
                if (parts.matches()) {
                    names.add(
                            parts.replaceFirst(parts.groupCount() == 3 ? "curfew.$1.$2.$3" : "curfew.$1.$2.$3.$4.$5"));
                    break;
                }
            }
        }
        return names;
    }

    @Override
    public @Nullable String getValue(String name) {
        return null;
    }

    @Override
    public String getName() {
        return "names of environment variables";
    }
}
