package dev.curfew.shop.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class StartupIT {
    private static final TestDatabase DATABASE = Postgres.sharedDatabase();

    @AutoClose
    private final Service service = Service.on(DATABASE);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            quarkus.datasource.reactive.url     |                    | quarkus.datasource.reactive.url
            mp.jwt.verify.publickey.location    |                    | mp.jwt.verify.publickey.location
            mp.jwt.verify.issuer                |                    | mp.jwt.verify.issuer
            curfew.services                     | orders             | curfew.downstream.payments.url
            curfew.downstream.paymnts.max-delay | 2s                 | curfew.downstream.paymnts.url
            curfew.services                     | ordres             | curfew.services
            curfew.deadline.p99-multiplier      | -1                 | curfew.deadline.p99-multiplier
            curfew.deadline.safety-margn        | 10ms               | curfew.deadline.safety-margn
            curfew.operations.create-ordr.p99   | 100ms              | create-ordr
            CURFEW_DEADLINE_P99                 | soon               | curfew.deadline.p99
            CURFEW_DEADLINE_SAFETY_MARGN        | 10ms               | curfew.deadline.safety.margn
            CURFEW_OPERATIONS_CREATE_ORDR_P99   | 100ms              | create.ordr
            CURFEW_DOWNSTREAM_PAYMENTS_URL      | http://127.0.0.1:1 | curfew.downstream.payments.token-file
            """)
    void aBadSettingStopsTheStartAndIsNamed(String setting, String value, String named) {
        if (value == null) {
            service.unset(setting);
        } else if (setting.startsWith("CURFEW_")) {
            service.env(Map.of(setting, value));
        } else {
            service.set(setting, value);
        }
        // A dot in the expected name matches either spelling.
        assertThat(service.failedStart()).containsPattern("(?i)" + named);
    }

    @Test
    void variablesSetLimitsAndThoseThatKubernetesInjectsDoNoHarm() {
        service.set("curfew.operations.get-item.p99", "100ms")
                .env(Map.of(
                        "CURFEW_SERVICES", "payments",
                        "CURFEW_OPERATIONS_CREATE_ORDER_P99", "100ms",
                        "CURFEW_OPERATIONS_GET_CHARGE_P99", "100ms",
                        "CURFEW_OPERATIONS_DEPOSIT_P99", "1s"));
        // What the kubelet adds for Services with these names.
        for (String name : new String[] {"CURFEW", "CURFEW_ORDERS", "CURFEW_DB", "CURFEW_DOWNSTREAM_PAYMENTS"}) {
            service.env(Map.of(
                    name + "_SERVICE_HOST", "127.0.0.1",
                    name + "_SERVICE_PORT", "80",
                    name + "_SERVICE_PORT_HTTP", "80",
                    name + "_PORT", "tcp://127.0.0.1:80",
                    name + "_PORT_80_TCP", "tcp://127.0.0.1:80",
                    name + "_PORT_80_TCP_PROTO", "tcp",
                    name + "_PORT_80_TCP_PORT", "80",
                    name + "_PORT_80_TCP_ADDR", "127.0.0.1"));
        }
        var timeouts = service.start().management().get("/q/timeouts").send().json();
        assertThat(timeouts.at("/get-charge/limitMs").asInt()).isEqualTo(320);
        assertThat(timeouts.at("/charge/limitMs").asInt()).isEqualTo(1820);
        assertThat(timeouts.has("create-order")).isFalse();
        assertThat(service.log()).containsPattern("Limits: .*; 3020 ms for deposit; 320 ms for [^;]*get-charge");
        assertThat(service.logRecords())
                .noneMatch(line -> line.path("level").asText().equals("WARN"));
    }

    @Test
    void itServesWithCurfewOff() {
        service.env(Map.of("CURFEW_MODE", "off")).start();

        service.http()
                .as(Tokens.TRUSTED.of("customer"))
                .get("/items/none")
                .timeoutMs(0)
                .send()
                .expect(404, "not-found");
    }
}
