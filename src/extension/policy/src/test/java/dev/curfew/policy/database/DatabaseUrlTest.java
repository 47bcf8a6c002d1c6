package dev.curfew.policy.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseUrlTest {
    private static List<PgConnectOptions> servers(String url) {
        return DatabaseUrl.parse("url", url).servers(new PgConnectOptions(), new SmallRyeConfigBuilder().build());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://me:a+b@host/shop                           | a+b
            postgres://me:a%2Fb%40@host:5432/shop                   | a/b@
            POSTGRESQL://me:a?b#c$$,:@@host/shop                    | a?b#c$$,:@
            postgresql://host/shop?user=me&password=a+b             | a+b
            postgresql://other/db?host=host&dbname=shop&user=me&password=%C3%A9 | é
            jdbc:postgresql://host:5432/shop?user=me&password=a%2Bb+c | a+b c
            vertx-reactive:postgresql://me:p@host/shop              | p
            """)
    void everySpellingGivesTheSameLogin(String url, String password) {
        assertThat(servers(url))
                .singleElement()
                .satisfies(server -> assertThat(List.of(
                                server.getUser(),
                                server.getPassword(),
                                server.getHost(),
                                server.getPort(),
                                server.getDatabase()))
                        .isEqualTo(List.of("me", password, "host", 5432, "shop")));
    }

    @ParameterizedTest
    @CsvSource({
        "postgresql://h/d, PREFER, true",
        "postgresql://h/d?ssl=true, REQUIRE, true",
        "jdbc:postgresql://h/d?ssl=true, VERIFY_FULL, false",
        "postgresql://h/d?sslmode=require, REQUIRE, true",
        "postgresql://h/d?sslmode=require&sslrootcert=pom.xml, VERIFY_CA, false",
        "postgresql://h/d?sslrootcert=pom.xml, VERIFY_CA, false",
        "postgresql://h/d?sslrootcert=system, VERIFY_FULL, false",
        "postgresql://h/d?sslmode=verify-ca, VERIFY_CA, false",
        "postgresql://h/d?sslmode=disable, DISABLE, true"
    })
    void tlsMeansWhatItMeansToLibpq(String url, SslMode mode, boolean trustsAll) {
        PgConnectOptions server = servers(url).get(0);
        assertThat(List.of(server.getSslMode(), server.isTrustAll())).containsExactly(mode, trustsAll);
    }

    @Test
    void severalHostsKeepTheirOrderAndPorts() {
        assertThat(servers("postgresql://db_1:1,[::1]:2,c/shop"))
                .extracting(server -> server.getHost() + " " + server.getPort())
                .containsExactly("db_1 1", "::1 2", "c 5432");
    }

    @ParameterizedTest
    @CsvSource({
        "sslcrl=x, sslcrl",
        "channel_binding=require, channel_binding",
        "target_session_attrs=standby, target_session_attrs",
        "sslmode=on, sslmode",
        "sslrootcert=/nowhere, sslrootcert",
        "host=/tmp, host"
    })
    void whatCannotBeHonouredIsNamed(String query, String name) {
        assertThatThrownBy(() -> servers("postgresql://h/d?" + query)).hasMessageContaining(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mysql://me:hunter@host/shop",
                "me:hunter@host/shop",
                "postgresql://me:hunter/2@host/shop",
                "postgresql://me:1/hunter@host/shop",
                "postgresql://me:1/?hunter=x@host/shop",
                "postgresql://me:hunter%@host/shop",
                "postgresql://me:hunter@host:port/shop",
                "postgresql://me:hunter/shop",
                "postgresql://host/shop?password=a&hunter",
                "postgresql://host/shop?password=hunter%zz",
                "host=h password=hunter"
            })
    void aWrongUrlIsNeverQuoted(String url) {
        assertThatThrownBy(() -> servers(url))
                .isInstanceOf(ConfigurationException.class)
                .hasNoCause()
                .message()
                .doesNotContain("hunter");
    }
}
