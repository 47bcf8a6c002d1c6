package dev.curfew.internal.keys;

import dev.curfew.idempotency.Answer;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reaches the table of keys outside any transaction of the application's, with whichever client that has. */
public interface KeyClient {
    /** The parameters are {@code ?1}, {@code ?2} and so on. They and the columns are all text. */
    Uni<List<@Nullable String[]>> rows(String sql, @Nullable String... values);

    /** Blocks, and has no deadline. */
    void define(String ddl);

    Uni<Optional<Answer>> find(UUID id);
}
