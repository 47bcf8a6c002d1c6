package dev.curfew.samples.booking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.testing.Cuts;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class BookingTest {
    @Inject
    TestDatabase db;

    @TestHTTPResource
    URI base;

    @Test
    void isBookedAndChargedOnceWhereverItIsCut() {
        for (int run = 0; run < Integer.getInteger("cuts.runs", 2); run++) {
            cut("/bookings");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "no-annotation, answer 1",
        "requires-new, statement 4",
        "random-key, statement 4",
        "no-step, statement 3"
    })
    void aMistakeIsCaughtAtItsPoint(String mistake, String point) {
        assertThatThrownBy(() -> cut("/mistakes/" + mistake)).hasMessageStartingWith("Cut before " + point);
    }

    private void cut(String path) {
        db.execute("TRUNCATE booking, charge");
        Cuts.everywhere(
                key -> Http.at(base.getPort())
                        .post(path, Map.of("seat", key, "customer", key))
                        .key(key)
                        .send()
                        .status(),
                key -> {
                    assertThat(db.column("SELECT state FROM booking WHERE customer = ?", key))
                            .containsExactly("confirmed");
                    assertThat(db.number("SELECT sum(times) FROM charge"))
                            .isEqualTo(db.number("SELECT count(*) FROM booking"));
                });
    }
}
