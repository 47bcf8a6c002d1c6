package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.jboss.resteasy.reactive.RestQuery;

/** Hands work to an executor, and answers when it is resumed. */
@Path("background")
public class BackgroundResource {
    @Inject
    ManagedExecutor executor;

    @Inject
    Transactions transactions;

    @GET
    public void start(@RestQuery Run run, @RestQuery Run job, @RestQuery boolean transaction, @RestQuery boolean pause)
            throws Exception {
        executor.submit(() -> {
            job.follow(() -> transactions.requiredIf(transaction, () -> {
                Db.usual().write(job, "first");
                if (pause) {
                    job.pause();
                }
                Db.usual().writeWhenLet(job, "second");
            }));
            return null;
        });
        run.follow(run::pause);
    }
}
