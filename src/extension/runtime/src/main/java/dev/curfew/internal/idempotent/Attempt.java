package dev.curfew.internal.idempotent;

import dev.curfew.internal.keys.Fingerprint;
import dev.curfew.internal.scope.KeyedWork;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One try of one key: how far it has come, and which calls it has made since. */
abstract class Attempt implements KeyedWork {
    final UUID id;
    final UUID fingerprint;

    /** As this try last saw them. */
    Steps steps = Steps.NONE;

    private final boolean givesUp;

    /** By target, the hash of the body that was sent there since the last step. */
    private final Map<String, String> calls = new HashMap<>();

    private int passed;

    Attempt(UUID id, UUID fingerprint, boolean givesUp) {
        this.id = id;
        this.fingerprint = fingerprint;
        this.givesUp = givesUp;
    }

    /** How many steps it has run or been given the result of. */
    final synchronized int passed() {
        return passed;
    }

    final synchronized void pass(int count) {
        passed += count;
        calls.clear();
    }

    /** With a count of the calls in it, a retry inside the method would get another key. */
    @Override
    public final synchronized String keyFor(String downstream, String method, String target, @Nullable Buffer body) {
        String call = String.join(" ", downstream, method, target);
        String sent = body == null ? UUID.randomUUID().toString() : Fingerprint.ofBytes(body.getBytes());
        if (!calls.computeIfAbsent(call, first -> sent).equals(sent)) {
            throw new Misuse("A second " + method + " to the same address of " + downstream
                    + " would get the first one's Idempotency-Key, but has another body or a streamed one."
                    + " Give it a key of its own, or put a @Step between the two.");
        }
        return Fingerprint.of(id.toString(), fingerprint.toString(), Integer.toString(passed), call)
                .toString();
    }

    /** The values of {@link AttemptSql#SAVE}. */
    final @Nullable String[] saving(StoredAnswer answer) {
        return saving(answer.columns(), null, null);
    }

    final @Nullable String[] saving(Steps next, String name, Duration giveUpAfter) {
        return saving(new @Nullable String[] {null, next.text(), null, null}, name, AttemptSql.interval(giveUpAfter));
    }

    private @Nullable String[] saving(@Nullable String[] columns, @Nullable String step, @Nullable String due) {
        return new @Nullable String[] {
            id.toString(),
            fingerprint.toString(),
            columns[0],
            columns[1],
            columns[2],
            columns[3],
            steps.text(),
            Boolean.toString(givesUp),
            step,
            due
        };
    }

    static Misuse notAtomic(String what) {
        return new Misuse(
                what + " It would not commit together with the key of @Idempotent, so a retry could apply it twice.");
    }

    static Misuse doomed(StoredAnswer answer) {
        return new Misuse(
                "The @Idempotent method answered " + answer.status() + ", but its transaction can only roll back.");
    }
}
