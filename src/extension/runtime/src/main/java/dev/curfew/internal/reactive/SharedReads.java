package dev.curfew.internal.reactive;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StoppableTask;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SqlTraits;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the reads of one look-up that an event loop meets in one turn, and sends them as one statement. If that
 * fails or is slow, one key may be to blame, so each is read again alone. All of it runs on that loop.
 */
final class SharedReads {

    private static final long SLOW_NANOS = 100_000_000;

    /** After two slow statements in a row, sharing would only delay everyone, and rests for this long. */
    private static final long REST_NANOS = 1_000_000_000;

    private final ReactiveDatabase db;
    private final List<Class<?>> types;
    private final LookupSql sql;
    /** The batch that each event loop is filling. */
    private final Map<Thread, Batch> gathering = new ConcurrentHashMap<>();

    private volatile boolean lastWasSlow;
    private volatile long restEndNanos = System.nanoTime();

    SharedReads(ReactiveDatabase db, String sql, List<Class<?>> types) {
        this.db = db;
        this.types = types;
        this.sql = new LookupSql(sql, types);
    }

    boolean takes(@Nullable Object[] key) {
        boolean same = key.length == types.size();
        for (int i = 0; same && i < key.length; i++) {
            same = types.get(i).isInstance(key[i]);
        }
        return same;
    }

    /** Yields null if there is no row. */
    Uni<Row> read(@Nullable Object[] key) {
        return StoppableTask.uni(() -> new Read(key));
    }

    static @Nullable Row firstOf(RowSet<Row> rows) {
        return rows.size() == 0 ? null : rows.iterator().next();
    }

    private final class Read extends StoppableTask<Row> {
        private final @Nullable Object[] key;
        private final Query query;
        private @Nullable Batch batch;
        private @Nullable ReactiveLease own;

        Read(@Nullable Object[] key) {
            this.key = key;
            this.query = new Query(scope, token, sql.alone, Tuple.wrap(key));
        }

        @Override
        protected void start() {
            enter(Stage.QUEUE);
            if (db.maxSharedReads == 1 || scope.root().hasBegun() || System.nanoTime() - restEndNanos < 0) {
                alone();
                return;
            }
            Batch open = gathering.get(Thread.currentThread());
            if (open == null
                    || open.reads.size() == db.maxSharedReads
                    || !open.reads.get(0).scope.operation().equals(scope.operation())
                    || open.reads.get(0).scope.criticality() != scope.criticality()) {
                open = new Batch();
                gathering.put(Thread.currentThread(), open);
                scope.later(open::send);
            }
            batch = open;
            open.reads.add(this);
            open.waiting++;
        }

        void alone() {
            batch = null;
            own = new ReactiveLease(db.pool(), token, context(), ReactiveLease.Kind.DATABASE_STATEMENT);
            query.runAlone(own).onComplete(rows -> succeed(firstOf(rows)), this::fail);
        }

        @Override
        protected void abort() {
            Batch left = batch;
            batch = null;
            if (own != null) {
                own.abort(Stops.CALLER_GONE);
            } else if (left != null && --left.waiting == 0 && left.lease != null) {
                left.lease.abort(Stops.CALLER_GONE);
            }
        }

        AbstractScope scope() {
            return scope;
        }

        long budgetMs() {
            return millisLeft();
        }

        void found(@Nullable Row row) {
            succeed(row);
        }

        void failed(Throwable failure) {
            fail(failure);
        }
    }

    private final class Batch {
        final List<Read> reads = new ArrayList<>();
        int waiting;

        @Nullable
        ReactiveLease lease;

        void send() {
            gathering.remove(Thread.currentThread(), this);
            reads.removeIf(read -> read.batch == null);
            if (reads.size() < 2) {
                reads.forEach(Read::alone);
                return;
            }
            Read longest = Collections.max(reads, Comparator.comparingLong(Read::budgetMs));
            Tuple arrays = Tuple.tuple();
            for (int part = 0; part < types.size(); part++) {
                var values = (Object[]) Array.newInstance(types.get(part), reads.size());
                for (int i = 0; i < values.length; i++) {
                    values[i] = reads.get(i).key[part];
                }
                arrays.addValue(values);
            }
            var shared = new SharedScope(longest.scope(), longest.budgetMs());
            var lent = new ReactiveLease(
                    db.pool(), shared.token(), shared.context(), ReactiveLease.Kind.DATABASE_STATEMENT);
            lease = lent;
            lent.acquire()
                    .onComplete(
                            session -> shared.execute(() -> run(shared, lent, session, arrays)),
                            failure ->
                                    shared.execute(() -> each(read -> read.failed(SqlFailures.unavailable(failure)))));
        }

        private void run(AbstractScope shared, ReactiveLease lent, ReactiveConnection session, Tuple arrays) {
            each(read -> read.scope().enter(Stage.DATABASE));
            long startNanos = System.nanoTime();
            boolean known = sql.isKnown();
            Future<RowSet<Row>> rows = sql.shared(probe -> lent.run(
                            ScopedStatement.of(SqlTraits.of(probe), shared),
                            same -> same.client().query(probe).execute()))
                    .compose(all -> lent.run(
                            ScopedStatement.of(SqlTraits.of(all), shared),
                            same -> same.client().preparedQuery(all).execute(arrays)));
            session.execute(() ->
                    ReadTimeout.watch(session.loop(), rows, SLOW_NANOS, () -> shared.execute(() -> splitUp(lent))));
            if (known) {
                lent.giveBack();
            } else {
                rows.onComplete(done -> lent.giveBack());
            }
            rows.onComplete(result -> shared.execute(() -> {
                if (result.failed()) {
                    each(Read::alone);
                    return;
                }
                lastWasSlow = false;
                var found = new Row[reads.size()];
                result.result().forEach(row -> found[row.getInteger(row.size() - 1) - 1] = row);
                for (int i = 0; i < found.length; i++) {
                    Read read = reads.get(i);
                    if (read.batch != null) {
                        read.query.trace(session, result, startNanos);
                        read.found(found[i]);
                    }
                }
            }));
        }

        private void splitUp(ReactiveLease lent) {
            restEndNanos = lastWasSlow ? System.nanoTime() + REST_NANOS : restEndNanos;
            lastWasSlow = true;
            lent.abort(Stops.CALLER_GONE);
            each(Read::alone);
        }

        /** For each read that still waits for this statement. */
        private void each(Consumer<Read> action) {
            for (Read read : reads) {
                if (read.batch != null) {
                    action.accept(read);
                }
            }
        }
    }
}
