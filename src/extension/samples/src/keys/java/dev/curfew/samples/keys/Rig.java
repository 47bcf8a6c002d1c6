package dev.curfew.samples.keys;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.RoundTrips;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import java.util.function.Supplier;

/** The sample on a database of its own, with a peer for its calls. */
public final class Rig implements AutoCloseable {
    public enum Kind {
        READ_COMMITTED,
        REPEATABLE_READ,
        PGBOUNCER
    }

    public static final int POOL = 4;

    public final TestDatabase db = Postgres.sharedDatabase();
    public final HttpProxy peer = new HttpProxy(0);
    public final TcpProxy wire;
    public final Service service;

    private final PgBouncer pooler;

    public Rig(Kind kind) {
        db.execute("CREATE TABLE payment (id uuid PRIMARY KEY, name text, version int, secret text)");
        if (kind == Kind.REPEATABLE_READ) {
            db.execute("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = 'repeatable read'");
        }
        pooler = kind == Kind.PGBOUNCER ? PgBouncer.before(db, "transaction", POOL) : null;
        wire = new TcpProxy(pooler == null ? db : pooler.database());
        service = another();
    }

    /** A further replica, which has not been started. */
    public Service another() {
        TestDatabase reached = db.through(wire.port());
        return Service.plain(reached)
                .set(
                        "quarkus.datasource.jdbc.url",
                        "jdbc:" + reached.url() + "?sslmode=disable" + (pooler == null ? "" : "&prepareThreshold=0"))
                .set("quarkus.datasource.jdbc.max-size", POOL)
                .set("quarkus.datasource.reactive.cache-prepared-statements", pooler == null)
                .set("quarkus.rest-client.peer.url", peer.url())
                .set("mp.jwt.verify.publickey.location", Tokens.TRUSTED.publicKeyFile())
                .set("mp.jwt.verify.issuer", Tokens.ISSUER);
    }

    public Http caller(String name) {
        return service.http().as(Tokens.TRUSTED.of(name));
    }

    public long payments(String name) {
        return db.number("SELECT count(*) FROM payment WHERE name = ?", name);
    }

    public int runs(String name) {
        return Integer.parseInt(service.http().get("/runs/" + name).send().body());
    }

    public RoundTrips costOf(Supplier<Http.Request> request) {
        return RoundTrips.of(wire, request);
    }

    @Override
    public void close() {
        service.close();
        peer.close();
        wire.close();
        if (pooler != null) {
            pooler.close();
        }
    }
}
