package dev.curfew.postgres;

import io.smallrye.mutiny.Uni;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A read of one row by its key. Reads that come at the same moment share one statement, which costs far less than one
 * each, and no caller can tell: each has its own deadline and result, and sees all that was committed before it asked.
 * Get one from {@link Database#lookup}, and keep it.
 *
 * <p>A part of a key that is a {@code String} takes the type that the statement asks for, such as {@code citext} or an
 * enum. A {@code UUID}, {@code Long}, {@code Integer} or {@code Boolean} has its own SQL type. A key with any other part is
 * read alone.
 */
public interface Lookup<T> {
    /** The row, given a value for each of the statement's parameters. Without one, the caller gets a 404. */
    Uni<T> one(@Nullable Object... key);

    /** The row, if there is one. */
    Uni<Optional<T>> optional(@Nullable Object... key);
}
