package dev.curfew.shop.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.problem.Problem;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A request for one page of a keyset-paged list. A cursor's checksum only catches damage and mix-ups: it is no secret,
 * and the query itself decides what the caller may see.
 *
 * @param after the position of the last row of the page before, or empty
 */
record Page(String list, int limit, String after) {
    static final Problem BAD_CURSOR = Problem.invalid("cursor must be the \"next\" of an earlier page of this list.");

    static Page of(String list, @Nullable String limit, @Nullable String cursor) {
        if (limit != null && !limit.strip().matches("0*([1-9][0-9]?|100)")) {
            throw Problem.invalid("limit must be a whole number from 1 to 100.");
        }
        return new Page(
                list, limit == null ? 20 : Integer.parseInt(limit.strip()), cursor == null ? "" : read(list, cursor));
    }

    /** One row beyond the limit tells whether another page follows. */
    int rowsToFetch() {
        return limit + 1;
    }

    /** The same page, ending at the row that brings it to 64K characters, so that many at once still fit the heap. */
    <T> Page within(List<T> fetched, ToIntFunction<T> characters) {
        int rows = 0;
        for (int sum = 0; rows < Math.min(limit, fetched.size()) && sum < 64 << 10; rows++) {
            sum += characters.applyAsInt(fetched.get(rows));
        }
        return new Page(list, rows, after);
    }

    <T> List<T> shown(List<T> fetched) {
        return List.copyOf(fetched.subList(0, Math.min(limit, fetched.size())));
    }

    <T> @Nullable String next(List<T> fetched, Function<T, String> position) {
        return fetched.size() > limit ? cursor(list, position.apply(fetched.get(limit - 1))) : null;
    }

    static String cursor(String list, String position) {
        var checksum = new CRC32();
        checksum.update((list + position).getBytes(UTF_8));
        String text = HexFormat.of().toHexDigits((int) checksum.getValue()) + position;
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }

    private static String read(String list, String cursor) {
        try {
            String position = new String(Base64.getUrlDecoder().decode(cursor), UTF_8).substring(8);
            if (position.indexOf(0) < 0 && cursor(list, position).equals(cursor)) {
                return position;
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            // Refused below, like any other.
        }
        throw BAD_CURSOR;
    }
}
