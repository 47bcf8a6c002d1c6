package dev.curfew.policy.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.eclipse.microprofile.config.Config;
import org.postgresql.Driver;

/**
 * A database URL as psql reads it, and in JDBC's spelling too. No message quotes any of it that could be a password.
 *
 * @param parameters by libpq's names, with those of the URL's other parts among them
 */
record DatabaseUrl(String setting, Map<String, String> parameters) {
    private static final Pattern SHAPE = Pattern.compile(
            "(?is)(?:vertx-reactive:|(jdbc:))?postgres(?:ql)?://(?:([^/:]*)(?::([^/]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
    private static final Map<String, String> JDBC_NAMES = Map.of(
            "applicationname",
            "application_name",
            "connecttimeout",
            "connect_timeout",
            "targetservertype",
            "target_session_attrs",
            "channelbinding",
            "channel_binding");

    /** The values that can be honoured. An at sign may stand only where it cannot be the end of a broken password. */
    private static final Map<String, String> SUPPORTED = Map.ofEntries(
            Map.entry("host", "[\\w.:,\\[\\]-]+"),
            Map.entry("port", "[0-9,]+"),
            Map.entry("dbname", ".+"),
            Map.entry("user", ".+"),
            Map.entry("password", "(?s).*"),
            Map.entry("application_name", ".*"),
            Map.entry("fallback_application_name", ".*"),
            Map.entry("options", ".*"),
            Map.entry("search_path", ".+"),
            Map.entry("currentschema", ".+"),
            Map.entry("connect_timeout", "[0-9]{1,5}"),
            Map.entry("client_encoding", "(?i)utf-?8"),
            Map.entry("target_session_attrs", "any|read-write|primary|master"),
            Map.entry("ssl", "(?i)true|false|"),
            Map.entry("sslmode", "(?i)disable|allow|prefer|require|verify-ca|verify-full"),
            Map.entry("sslrootcert", ".*"),
            Map.entry("sslcert", ".+"),
            Map.entry("sslkey", ".+"),
            Map.entry("sslnegotiation", "postgres"),
            Map.entry("gssencmode", "disable|prefer"),
            Map.entry("channel_binding", "prefer"));

    /** It would log a URL that it cannot read. */
    private static final java.util.logging.Logger DRIVER_LOG = java.util.logging.Logger.getLogger("org.postgresql");

    static DatabaseUrl parse(String setting, String text) {
        Matcher parts = SHAPE.matcher(text.strip());
        Map<String, String> found = new LinkedHashMap<>();
        var url = new DatabaseUrl(setting, found);
        if (!parts.matches()) {
            throw url.fault(
                    "must look like postgresql://user:password@host:5432/database, with /, @ and % in a password written %2F, %40 and %25");
        }
        boolean jdbc = parts.group(1) != null;
        try {
            url.readHosts(parts.group(4));
            Map.of("user", 2, "password", 3, "dbname", 5).forEach((name, group) -> {
                if (parts.group(group) != null && !parts.group(group).isEmpty()) {
                    found.put(name, URLDecoder.decode(parts.group(group).replace("+", "%2B"), UTF_8));
                }
            });
            String query = requireNonNullElse(parts.group(6), "");
            new QueryStringDecoder(jdbc ? query : query.replace("+", "%2B"), UTF_8, false, 1024, true)
                    .parameters()
                    .forEach((name, values) -> {
                        String lower = name.toLowerCase(Locale.ROOT);
                        found.put(JDBC_NAMES.getOrDefault(lower, lower), values.get(values.size() - 1));
                    });
            url.checkSupport(query.contains("@"));
        } catch (IllegalArgumentException badEscape) {
            throw url.fault("has a % that begins no escape. Write it as %25");
        }
        if (found.getOrDefault("ssl", "false").matches("(?i)true|")) {
            found.putIfAbsent("sslmode", jdbc ? "verify-full" : "require");
        }
        return url;
    }

    private void readHosts(String hosts) {
        DRIVER_LOG.setLevel(java.util.logging.Level.OFF);
        Properties read = Driver.parseURL("jdbc:postgresql://" + hosts + "/none", null);
        if (read == null || hosts.contains("%")) {
            throw fault("has a host or port that cannot be read. A Unix socket is not supported");
        }
        parameters.put("host", read.getProperty("PGHOST").isEmpty() ? "localhost" : read.getProperty("PGHOST"));
        parameters.put("port", read.getProperty("PGPORT"));
    }

    private void checkSupport(boolean mayHoldPassword) {
        parameters.forEach((name, value) -> {
            if (!value.matches(SUPPORTED.getOrDefault(name, "(?!)"))) {
                // After an unescaped & in a password, the next name is a piece of it.
                boolean safe = SUPPORTED.containsKey(name)
                        || (!mayHoldPassword && !value.isEmpty() && name.matches("[a-z_]{3,30}"));
                throw fault("has " + (safe ? "the parameter " + name : "a parameter")
                        + (SUPPORTED.containsKey(name) ? " with a value" : "") + " that is not supported"
                        + (name.equals("channel_binding") ? ". Use sslmode=verify-full in its place" : ""));
            }
        });
    }

    Optional<String> get(String name) {
        return Optional.ofNullable(parameters.get(name)).filter(value -> !value.isEmpty());
    }

    Optional<String> searchPath() {
        return get("currentschema").or(() -> get("search_path"));
    }

    /** Where new tables go: the first name of the search path, read as PostgreSQL reads it. */
    Optional<String> schema() {
        return searchPath()
                .map(path -> path.split(",", -1)[0].strip())
                .map(name -> name.startsWith("\"") ? name.replace("\"", "") : name.toLowerCase(Locale.ROOT))
                .filter(name -> !name.equals("$user"));
    }

    /** Migrations must make their tables where the queries of the other URL will look for them. */
    DatabaseUrl inSchemaOf(DatabaseUrl other) {
        Map<String, String> merged = new LinkedHashMap<>(parameters);
        other.searchPath().ifPresent(path -> merged.putIfAbsent("search_path", path));
        other.get("options").ifPresent(options -> merged.putIfAbsent("options", options));
        return new DatabaseUrl(setting, merged);
    }

    /** The options for each host, given those that Quarkus has made from its other settings, which win. */
    List<PgConnectOptions> servers(PgConnectOptions given, Config config) {
        var options = new PgConnectOptions(given);
        options.setUser(config.getOptionalValue("quarkus.datasource.username", String.class)
                .or(() -> get("user"))
                .orElse(System.getProperty("user.name")));
        options.setPassword(config.getOptionalValue(DatabaseSecrets.PASSWORD, String.class)
                .or(() -> get("password"))
                .orElse(""));
        options.setDatabase(get("dbname").orElse(options.getUser())).setReconnectAttempts(0);
        Map<String, String> properties = options.getProperties();
        // PgBouncer refuses this startup parameter, and PostgreSQL 12 made it needless.
        properties.remove("extra_float_digits");
        properties.replace(
                "application_name",
                "vertx-pg-client",
                get("application_name")
                        .or(() -> get("fallback_application_name"))
                        .orElse("curfew"));
        get("options").ifPresent(value -> properties.putIfAbsent("options", value));
        searchPath().ifPresent(value -> properties.putIfAbsent("search_path", value));
        secure(
                options,
                config.getOptionalValue("quarkus.datasource.reactive.postgresql.ssl-mode", String.class)
                        .isPresent());

        String[] hosts = parameters.getOrDefault("host", "").split(",", -1);
        String[] ports = parameters.getOrDefault("port", "").split(",", -1);
        options.setConnectTimeout(1000
                * get("connect_timeout")
                        .map(Integer::valueOf)
                        .filter(seconds -> seconds > 0)
                        .orElse(hosts.length > 1 ? 3 : 10));
        return IntStream.range(0, hosts.length)
                .mapToObj(i -> new PgConnectOptions(options)
                        .setHost(hosts[i].replaceAll("[\\[\\]]", ""))
                        .setPort(Integer.parseInt(ports[Math.min(i, ports.length - 1)])))
                .toList();
    }

    /** As in libpq, TLS is used where it is offered, and a certificate is checked wherever an authority is named. */
    private void secure(PgConnectOptions options, boolean modeIsSet) {
        boolean system = get("sslrootcert").filter("system"::equals).isPresent();
        get("sslrootcert")
                .filter(name -> !system)
                .ifPresent(file ->
                        options.setTrustOptions(new PemTrustOptions().addCertPath(readable("sslrootcert", file))));
        get("sslcert")
                .ifPresent(file -> options.setKeyCertOptions(new PemKeyCertOptions()
                        .setCertPath(readable("sslcert", file))
                        .setKeyPath(readable("sslkey", get("sslkey").orElse(file)))));
        boolean named = options.getTrustOptions() != null || system;
        SslMode mode = modeIsSet
                ? options.getSslMode()
                : SslMode.of(get("sslmode").orElse(system ? "verify-full" : named ? "require" : "prefer"));
        options.setSslMode(mode == SslMode.REQUIRE && named ? SslMode.VERIFY_CA : mode);
        if (mode == SslMode.VERIFY_FULL) {
            options.setHostnameVerificationAlgorithm("HTTPS");
        }
        if (mode != SslMode.VERIFY_CA && mode != SslMode.VERIFY_FULL) {
            options.setTrustAll(options.isTrustAll() || !named);
        }
        if (options.getTrustOptions() == null && !options.isTrustAll()) {
            options.setTrustOptions(MigrationTls.trustOfTheJvm());
        }
    }

    private String readable(String parameter, String file) {
        if (!Files.isReadable(Path.of(file))) {
            throw fault("names a file in " + parameter + " that cannot be read");
        }
        return file;
    }

    private ConfigurationException fault(String what) {
        return new ConfigurationException(setting + " " + what + ".");
    }

    @Override
    public String toString() {
        return setting;
    }
}
