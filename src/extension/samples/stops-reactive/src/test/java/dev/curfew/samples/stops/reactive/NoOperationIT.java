package dev.curfew.samples.stops.reactive;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoOperationIT extends AppTest {
    @ParameterizedTest
    @CsvSource({
        "CURFEW, /q/health/ready, 200", "CURFEW, /q/metrics, 200", "CURFEW, /static.txt, 200",
                "CURFEW, /nothing-here, 404",
        "STOCK, /q/health/ready, 200", "STOCK, /q/metrics, 200", "STOCK, /static.txt, 200", "STOCK, /nothing-here, 404"
    })
    void whatIsNoOperationIgnoresTheTimeoutHeader(Build build, String path, int status) {
        for (String timeout : List.of("10", "-1", "5s")) {
            App.of(build).service.http().get(path).timeoutMs(timeout).send().expect(status);
        }
    }
}
