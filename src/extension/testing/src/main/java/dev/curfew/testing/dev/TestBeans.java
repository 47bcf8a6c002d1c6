package dev.curfew.testing.dev;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.testing.TestDatabase;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import org.eclipse.microprofile.config.Config;

/** What a {@code @QuarkusTest} can inject. */
@Singleton
public final class TestBeans {
    /** The default datasource's database, on connections of the test's own. */
    @Produces
    @Singleton
    TestDatabase database(Config config) {
        String url = config.getOptionalValue("database.whole-url", String.class) // Where the policy hides it.
                .or(() -> config.getOptionalValue("quarkus.datasource.reactive.url", String.class))
                .or(() -> config.getOptionalValue(DevEnvironment.SUPPLIED_URL, String.class))
                .orElseGet(() -> config.getValue("quarkus.datasource.jdbc.url", String.class));
        String[] login = requireNonNullElse(
                        URI.create(url.substring(url.indexOf("//"))).getUserInfo(), "")
                .split(":", 2);
        return TestDatabase.at(
                url,
                config.getOptionalValue("quarkus.datasource.username", String.class)
                        .orElse(login[0]),
                config.getOptionalValue("quarkus.datasource.password", String.class)
                        .orElse(login.length > 1 ? login[1] : ""));
    }
}
