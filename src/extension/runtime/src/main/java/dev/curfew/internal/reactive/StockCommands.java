package dev.curfew.internal.reactive;

import io.vertx.core.Future;
import io.vertx.sqlclient.PropertyKind;
import io.vertx.sqlclient.Tuple;
import io.vertx.sqlclient.impl.PreparedStatement;
import io.vertx.sqlclient.impl.QueryResultHandler;
import io.vertx.sqlclient.impl.RowDesc;
import io.vertx.sqlclient.impl.command.ExtendedQueryCommand;
import io.vertx.sqlclient.impl.command.QueryCommandBase;
import io.vertx.sqlclient.impl.command.SimpleQueryCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Lets a query of the stock client's be sent a second time, with nothing of the first try in its result. */
final class StockCommands {
    private StockCommands() {}

    /** @param mayRepeat false for a direct query with no deadline, which is sent once and as it is */
    static <T> Function<ReactiveConnection, Future<Boolean>> repeatable(QueryCommandBase<T> query, boolean mayRepeat) {
        if (!mayRepeat) {
            return session -> session.schedule(query);
        }
        if (query instanceof ExtendedQueryCommand<T> prepared && !prepared.isBatch()) {
            PreparedStatement given = prepared.ps;
            return session -> {
                prepared.ps = given; // An unnamed one from an earlier try is gone.
                return session.schedule(prepared);
            };
        }
        return session -> {
            var held = new HeldResults<>(query.resultHandler());
            return session.schedule(copy(query, held)).onSuccess(done -> held.results.forEach(Runnable::run));
        };
    }

    private static <T> QueryCommandBase<T> copy(QueryCommandBase<T> query, QueryResultHandler<T> results) {
        if (query instanceof ExtendedQueryCommand<T> batch) {
            return ExtendedQueryCommand.createBatch(
                    batch.sql(),
                    batch.options(),
                    batch.ps,
                    List.<Tuple>copyOf(batch.paramsList()),
                    batch.autoCommit(),
                    batch.collector(),
                    results);
        }
        boolean singleton = ((SimpleQueryCommand<T>) query).isSingleton();
        return new SimpleQueryCommand<>(query.sql(), singleton, query.autoCommit(), query.collector(), results);
    }

    /** A batch, or a text of several statements, hands over each result as it comes. */
    private static final class HeldResults<T> implements QueryResultHandler<T> {
        final List<Runnable> results = new ArrayList<>();
        private final QueryResultHandler<T> target;

        HeldResults(QueryResultHandler<T> target) {
            this.target = target;
        }

        @Override
        public <V> void addProperty(PropertyKind<V> property, V value) {
            results.add(() -> target.addProperty(property, value));
        }

        @Override
        public void handleResult(int updated, int size, RowDesc columns, T result, Throwable failure) {
            results.add(() -> target.handleResult(updated, size, columns, result, failure));
        }
    }
}
