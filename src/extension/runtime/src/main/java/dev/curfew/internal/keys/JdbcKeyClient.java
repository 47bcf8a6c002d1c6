package dev.curfew.internal.keys;

import static java.util.Objects.requireNonNull;

import dev.curfew.idempotency.Answer;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** For a service with no reactive client. */
@Singleton
final class JdbcKeyClient implements KeyClient {
    private static final String FIND = KeyTable.read("coalesce(status, 0), body, location", "CAST(?1 AS uuid)");

    private final JdbcRows jdbc;
    private final Vertx vertx;

    JdbcKeyClient(JdbcRows jdbc, Vertx vertx) {
        this.jdbc = jdbc;
        this.vertx = vertx;
    }

    @Override
    public Uni<List<@Nullable String[]>> rows(String sql, @Nullable String... values) {
        return Uni.createFrom()
                .completionStage(() -> vertx.executeBlocking(() -> jdbc.all(sql, values), false)
                        .toCompletionStage());
    }

    @Override
    public void define(String ddl) {
        try {
            jdbc.all(ddl);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public Uni<Optional<Answer>> find(UUID id) {
        return rows(FIND, id.toString())
                .map(rows -> rows.stream()
                        .findFirst()
                        .map(row -> new Answer(
                                Integer.parseInt(requireNonNull(row[0])), requireNonNull(row[1]), row[2], true)));
    }
}
