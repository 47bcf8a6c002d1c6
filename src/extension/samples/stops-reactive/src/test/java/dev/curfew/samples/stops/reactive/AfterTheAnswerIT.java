package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy.Exchange;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AfterTheAnswerIT extends AppTest {
    @AfterEach
    void closeTheBreakers() {
        for (Build build : Build.values()) {
            App.of(build)
                    .service
                    .http()
                    .request("DELETE", "/guarded/breakers")
                    .send()
                    .expect(204);
        }
    }

    private static void answerOnce(App app, String workId, Http.Request request, Runnable awaitWork) {
        CompletableFuture<Answer> answer = request.sendAsync();
        awaitWork.run();
        app.resume(workId + "-answer");
        answer.join().expect(200);
    }

    /** Returns the work's first call, which the partner has been holding since before the answer. */
    private static Exchange leaveCalling(App app, String work, String workId) {
        app.partner.rule(held -> {});
        answerOnce(app, workId, app.get("/background/" + work + "?id=" + workId), () -> app.awaitCall(workId, 1));
        return app.awaitCall(workId, 1);
    }

    private void assertTheWorkSucceeds(App app) {
        app.awaitEntry(id, "work ended");
        assertThat(app.journal(id)).contains("work succeeded");
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, retry", "CURFEW, breaker", "STOCK, retry", "STOCK, breaker"})
    void aGuardedCallGoesOnAndIsSentOnce(Build build, String guard) {
        App app = App.of(build);
        Exchange call = leaveCalling(app, guard, id);
        eventually()
                .during(A_WHILE)
                .failFast("the call was aborted", call::hungUp)
                .until(() -> app.calls(id).size() == 1);
        call.answer(200, "value");
        assertTheWorkSucceeds(app);
        assertThat(app.calls(id)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void callsThatOutliveTheirRequestsOpenNoBreaker(Build build) {
        App app = App.of(build);
        List<Exchange> calls = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            calls.add(leaveCalling(app, "breaker", id + i));
        }
        app.partner.rule(call -> call.answer(200, "value"));
        assertThat(app.get("/guarded/call/breaker?id=" + id).send().body()).isEqualTo("value");
        for (int i = 0; i < calls.size(); i++) {
            calls.get(i).answer(200, "value");
            app.awaitEntry(id + i, "work succeeded");
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSecondCallOfAChainIsSent(Build build) {
        App app = App.of(build);
        leaveCalling(app, "chain", id).answer(200, "value");
        Exchange second = app.awaitCall(id, 2);
        second.answer(200, "value");
        assertTheWorkSucceeds(app);
        assertThat(second.header("X-Request-Timeout-Ms")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aTimerThatWasSetWhenACallEndedMayCallAndWrite(Build build) {
        App app = App.of(build);
        app.partner.rule(call -> call.answer(200, "value"));
        answerOnce(app, id, app.get("/background/timer-after-call?id=" + id), () -> app.awaitEntry(id, "paused"));
        app.resume(id);
        assertTheWorkSucceeds(app);
        assertThat(app.calls(id)).extracting(Exchange::method).containsExactly("GET", "POST");
        assertThat(app.notes(id)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, statement, 1", "CURFEW, batch, 2", "STOCK, statement, 1", "STOCK, batch, 2"})
    void aWriteThatOutlastsTheBudgetLandsOnce(Build build, String work, int rows) {
        App app = App.of(build);
        answerOnce(
                app,
                id,
                app.get("/background/" + work + "?seconds=2&id=" + id, App.SHORT_BUDGET_MS),
                () -> app.awaitStalled(1));
        assertTheWorkSucceeds(app);
        assertThat(app.notes(id)).isEqualTo(rows);
    }
}
