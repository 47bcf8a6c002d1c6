package dev.curfew.samples.stops.api;

import dev.curfew.samples.stops.Db;
import dev.curfew.samples.stops.Run;
import dev.curfew.samples.stops.Transactions;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

@Path("exempt")
public class ExemptResource {
    @Inject
    Exemptions exemptions;

    @Inject
    Transactions transactions;

    @GET
    public void write(
            @RestQuery Run run, @RestQuery Exemptions.Way way, @RestQuery boolean transaction, @RestQuery boolean pause)
            throws Exception {
        Thread caller = Thread.currentThread();
        run.follow(() -> transactions.requiredIf(transaction, () -> {
            if (transaction) {
                Db.usual().write(run, "before");
            }
            if (pause) {
                run.pause();
            }
            exemptions.run(way, () -> {
                run.record(caller.equals(Thread.currentThread()) ? "same thread" : "other thread");
                run.attempt("exempt", () -> {
                    Db.usual().writeWhenLet(run, "one");
                    Db.usual().write(run, "two");
                });
            });
            if (!transaction) {
                run.attempt("after", () -> Db.usual().write(run, "after"));
            }
        }));
    }
}
