package dev.curfew.samples.bank.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import java.time.Duration;

/** What became of a call. The status is HTTP's, or one of the constants. */
record Result(Call call, long patienceMs, int status, String body, Duration took) {
    static final int HUNG_UP = 0;
    static final int NO_ANSWER = -1;

    boolean stopped() {
        return status == HUNG_UP || status == 504;
    }

    JsonNode json() {
        return Answer.parse(body);
    }

    @Override
    public String toString() {
        return "%s %s%s over %s, %s: %s after %s ms %s"
                .formatted(
                        call.reference(),
                        call.path(),
                        call.writes() ? " " + call.body() : "",
                        call.http2() ? "HTTP/2" : "HTTP/1.1",
                        call.temper() == Call.Temper.PATIENT
                                ? call.temper()
                                : call.temper() + " at " + patienceMs + " ms",
                        status == HUNG_UP ? "hung up" : status == NO_ANSWER ? "no answer" : status,
                        took.toMillis(),
                        body);
    }
}
