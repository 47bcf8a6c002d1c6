package dev.curfew.bench;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A service of src/extension/samples, and its settings. Builds without the extension ignore Curfew's. */
record Setup(String sample, Map<String, String> settings) {
    enum Criticality {
        CRITICAL,
        NORMAL,
        SHEDDABLE
    }

    /** The limit is above every budget, so that the callers' headers decide. */
    static Setup of(String sample) {
        return new Setup(sample, Map.of("curfew.deadline.p99", "50s"));
    }

    static Setup load() {
        return of("load");
    }

    /** Both kinds of database client get a pool of this size. */
    static Setup pools(int size) {
        return load().size(Resource.REACTIVE, size).size(Resource.JDBC, size);
    }

    Setup size(Resource resource, int size) {
        return with(resource.sizeSetting, size);
    }

    Setup rank(String operation, Criticality criticality) {
        return with(
                "curfew.operations." + operation + ".criticality",
                criticality.name().toLowerCase(Locale.ROOT));
    }

    Setup trustingCallers() {
        return with("curfew.inbound.trusted", true);
    }

    Setup with(String name, Object value) {
        var more = new HashMap<>(settings);
        more.put(name, value.toString());
        return new Setup(sample, more);
    }
}
