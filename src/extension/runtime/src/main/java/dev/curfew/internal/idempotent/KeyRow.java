package dev.curfew.internal.idempotent;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.keys.RequestKey;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A key as it is stored.
 *
 * @param answer null while it is unfinished
 * @param steps then, its {@link Steps}
 */
record KeyRow(@Nullable StoredAnswer answer, String steps, boolean abandoned) {
    /** Whether {@link AttemptSql#CLAIM} has given the key to this transaction. */
    static boolean isClaimed(List<@Nullable String[]> rows) {
        return !rows.isEmpty() && rows.get(0)[0] == null;
    }

    /** Null if there is none. Throws if it is another request's. */
    static @Nullable KeyRow of(List<@Nullable String[]> rows, UUID fingerprint) {
        if (rows.isEmpty()) {
            return null;
        }
        @Nullable String[] row = rows.get(0);
        if (!fingerprint.toString().equals(row[0])) {
            throw RequestKey.REUSED;
        }
        String status = row[1];
        String body = requireNonNull(row[2]);
        return status == null
                ? new KeyRow(null, body, "true".equals(row[5]))
                : new KeyRow(
                        StoredAnswer.read(Integer.parseInt(status), body, row[3], requireNonNull(row[4])), "", false);
    }
}
