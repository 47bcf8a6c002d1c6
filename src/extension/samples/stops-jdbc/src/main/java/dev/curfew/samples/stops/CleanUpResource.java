package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** Code that goes on after a failure. */
@Path("clean-up")
public class CleanUpResource {
    @Inject
    Transactions transactions;

    @RestClient
    Downstream downstream;

    @GET
    @Path("claim")
    public void claim(@RestQuery Run run, @RestQuery boolean transaction, @RestQuery boolean call) throws Exception {
        run.follow(() -> {
            Db.usual().write(run, "taken");
            transactions.requiredIf(transaction, () -> {
                try {
                    run.record(call ? downstream.check(run.id()) : Db.usual().execute(Db.SLOW));
                } finally {
                    Run.Work free = () -> Db.usual().execute("UPDATE note SET name = 'free' WHERE run = ?", run.id());
                    if (transaction) {
                        transactions.requiresNew(free);
                    } else {
                        free.run();
                    }
                }
            });
        });
    }

    @GET
    @Path("after-pause")
    public void afterPause(@RestQuery Run run, @RestQuery boolean transaction, @RestQuery boolean connected)
            throws Exception {
        run.follow(() -> transactions.requiredIf(transaction, () -> {
            if (connected) {
                Db.usual().write(run, "before");
            }
            run.pause();
            writeTwice(run);
        }));
    }

    @GET
    @Path("after-query")
    public void afterQuery(@RestQuery Run run) throws Exception {
        run.follow(() -> transactions.required(() -> {
            Db.usual().write(run, "before");
            run.attempt("query", () -> Db.usual().execute(Db.SLOW));
            writeTwice(run);
        }));
    }

    @GET
    @Path("after-call")
    public void afterCall(@RestQuery Run run, @RestQuery boolean connected) throws Exception {
        run.follow(() -> transactions.required(() -> {
            if (connected) {
                Db.usual().write(run, "before");
            }
            run.attempt("call", () -> downstream.check(run.id()));
            writeTwice(run);
        }));
    }

    @GET
    @Path("only-commit")
    public void onlyCommit(@RestQuery Run run) throws Exception {
        run.follow(() -> run.attempt(
                "transaction",
                () -> transactions.required(() -> {
                    Db.usual().write(run, "before");
                    run.pause();
                })));
    }

    @GET
    @Path("lengthy")
    public void lengthy(@RestQuery Run run) throws Exception {
        run.follow(() -> {
            run.attempt("query", () -> Db.usual().execute(Db.SLOW));
            run.attempt("prompt", () -> Db.usual().write(run, "prompt"));
            run.attempt("clean-up", () -> Db.usual().writeWhenLet(run, "clean-up"));
            writeTwice(run);
        });
    }

    private static void writeTwice(Run run) {
        run.attempt("first", () -> Db.usual().write(run, "first"));
        run.attempt("second", () -> Db.usual().write(run, "second"));
    }

    /** It leaves the rollback to the pool. */
    @GET
    @Path("unclosed-transaction")
    public void unclosedTransaction(@RestQuery Run run) throws Exception {
        run.follow(() -> {
            try (Connection connection = Db.usual().connect()) {
                connection.setAutoCommit(false);
                Db.execute(connection, "INSERT INTO note (run, name) VALUES (?, 'half')", run.id());
                downstream.check(run.id());
                connection.commit();
            }
        });
    }
}
