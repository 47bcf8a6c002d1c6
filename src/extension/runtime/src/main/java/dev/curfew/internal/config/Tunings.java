package dev.curfew.internal.config;

import dev.curfew.deadline.Mode;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.SmallRyeConfig;
import java.io.IOException;
import java.io.StringReader;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The modes, limits and classes that settings give to the service and to its operations. */
public record Tunings(Tuning service, Map<String, Tuning> operations) {
    private static final Pattern OF_SERVICE = Pattern.compile("curfew\\.(?:mode|criticality|deadline\\.(?:limit|p99))");
    private static final Pattern OF_OPERATION =
            Pattern.compile("curfew\\.operations\\.\"?([^\"]+)\"?\\.(?:mode|criticality|limit|p99)");

    /** As among the sources themselves. Within one, a line for the active profile is the higher. */
    private static final Comparator<ConfigValue> RANK = Comparator.comparingInt(ConfigValue::getConfigSourceOrdinal)
            .thenComparing(ConfigValue::getConfigSourcePosition, Comparator.reverseOrder())
            .thenComparing(value -> value.getProfile() != null);

    static Tunings of(DeadlineConfig settings, SmallRyeConfig sources) {
        Map<String, Tuning> operations = new HashMap<>();
        settings.operations()
                .forEach((name, own) -> operations.put(
                        name,
                        withOneLimit(
                                new Tuning(
                                        own.mode().orElse(null),
                                        own.limit().orElse(null),
                                        own.p99().orElse(null),
                                        own.criticality().orElse(null)),
                                "curfew.operations." + name + ".",
                                sources)));
        var service = new Tuning(
                settings.mode(), settings.limit().orElse(null), settings.p99().orElse(null), settings.criticality());
        return new Tunings(withOneLimit(service, "curfew.deadline.", sources), operations);
    }

    private static Tuning withOneLimit(Tuning given, String prefix, SmallRyeConfig sources) {
        if (given.limit() == null || given.p99() == null) {
            return given;
        }
        int order = RANK.compare(sources.getConfigValue(prefix + "limit"), sources.getConfigValue(prefix + "p99"));
        if (order == 0) {
            throw Tuning.bothAreSet(prefix + "limit", prefix + "p99");
        }
        return new Tuning(
                given.mode(), order > 0 ? given.limit() : null, order < 0 ? given.p99() : null, given.criticality());
    }

    /** Reads the text of a properties file. */
    static Tunings parse(String text) throws IOException {
        var lines = new Properties();
        lines.load(new StringReader(text.replace("\uFEFF", "")));
        Map<String, String> service = new HashMap<>();
        Map<String, Map<String, String>> byOperation = new HashMap<>();
        for (String name : lines.stringPropertyNames()) {
            String member = name.substring(name.lastIndexOf('.') + 1);
            Matcher operation = OF_OPERATION.matcher(name);
            if (operation.matches()) {
                byOperation
                        .computeIfAbsent(operation.group(1), first -> new HashMap<>())
                        .put(member, lines.getProperty(name));
            } else if (OF_SERVICE.matcher(name).matches()) {
                service.put(member, lines.getProperty(name));
            } else {
                throw new ConfigurationException(
                        name + " is not a mode, limit, p99 or criticality, and nothing else can be live.");
            }
        }
        Map<String, Tuning> operations = new HashMap<>();
        byOperation.forEach((name, values) ->
                operations.put(name, Tuning.parse(values, member -> "curfew.operations." + name + "." + member)));
        return new Tunings(
                Tuning.parse(
                        service, member -> (member.matches("limit|p99") ? "curfew.deadline." : "curfew.") + member),
                operations);
    }

    Tunings over(Tunings lower) {
        Map<String, Tuning> all = new HashMap<>(lower.operations);
        operations.forEach((name, own) -> all.merge(name, own, (below, same) -> own.over(below)));
        return new Tunings(service.over(lower.service), all);
    }

    public boolean isOff() {
        return service.mode() == Mode.OFF;
    }

    /**
     * An operation's own settings win, then its annotation, then the service's, but for the switch that turns everything off.
     *
     * @param inheritsLimit whether it takes the service's limit if it has none of its own
     */
    public Tuning of(String operation, Tuning annotated, boolean inheritsLimit) {
        Tuning own = operations
                .getOrDefault(operation, Tuning.NONE)
                .over(annotated)
                .over(inheritsLimit ? service : service.withoutLimit());
        return isOff() ? new Tuning(Mode.OFF, null, null, null).over(own) : own;
    }
}
