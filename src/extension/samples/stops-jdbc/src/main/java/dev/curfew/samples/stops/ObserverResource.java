package dev.curfew.samples.stops;

import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.SQLException;
import org.jboss.resteasy.reactive.RestQuery;

/** Follows a commit with a write whose failure the endpoint would never see. */
@Path("observed")
public class ObserverResource {
    record Written(Run run) {}

    @Inject
    Transactions transactions;

    @Inject
    Event<Written> written;

    @GET
    public void write(@RestQuery Run run) throws Exception {
        run.follow(() -> transactions.required(() -> {
            Db.usual().write(run, "order");
            written.fire(new Written(run));
        }));
    }

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    void afterCommit(@Observes(during = TransactionPhase.AFTER_SUCCESS) Written event)
            throws SQLException, InterruptedException {
        event.run().pause();
        Db.usual().write(event.run(), "receipt");
    }
}
