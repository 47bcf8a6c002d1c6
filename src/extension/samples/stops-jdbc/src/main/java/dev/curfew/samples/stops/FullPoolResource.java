package dev.curfew.samples.stops;

import io.quarkus.narayana.jta.QuarkusTransaction;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** Asks again for a connection while it holds the only one. */
@Path("full-pool")
public class FullPoolResource {
    @Inject
    Transactions transactions;

    @GET
    @Path("requires-new")
    public void requiresNew(@RestQuery Run run) throws Exception {
        Db db = Db.valueOf("impatient");
        transactions.required(() -> {
            db.write(run, "outer");
            run.attempt("inner", () -> transactions.requiresNew(() -> db.write(run, "inner")));
        });
    }

    @GET
    @Path("rollback-only")
    public void rollbackOnly(@RestQuery Run run) throws Exception {
        Db db = Db.valueOf("impatient");
        transactions.required(() -> {
            db.write(run, "doomed");
            QuarkusTransaction.setRollbackOnly();
            run.attempt("read", () -> db.execute("SELECT 1"));
        });
    }
}
