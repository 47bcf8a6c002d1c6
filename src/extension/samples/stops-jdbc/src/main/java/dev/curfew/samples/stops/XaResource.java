package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** One transaction over two XA datasources. */
@Path("xa")
public class XaResource {
    @Inject
    Transactions transactions;

    /** {@code then} is a statement, or {@code pause}. */
    @GET
    public void write(@RestQuery Run run, @RestQuery String then, @RestQuery String second) throws Exception {
        run.follow(() -> transactions.required(() -> {
            Db.valueOf("left").write(run, "first");
            Db.valueOf("right").write(run, second);
            if ("pause".equals(then)) {
                run.pause();
            } else if (then != null) {
                Db.valueOf("right").execute(then);
            }
        }));
    }

    @GET
    @Path("retry")
    public void retry(@RestQuery Run run) throws Exception {
        Db db = Db.valueOf("left");
        run.attempt(
                "first try",
                () -> transactions.required(() -> {
                    db.write(run, "lost");
                    db.execute("SELECT pg_terminate_backend(pg_backend_pid())");
                }));
        transactions.required(() -> db.write(run, "kept"));
    }
}
