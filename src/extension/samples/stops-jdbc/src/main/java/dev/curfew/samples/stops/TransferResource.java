package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.SQLException;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** A debit, a call and a credit in one transaction. */
@Path("transfer")
public class TransferResource {
    @Inject
    Transactions transactions;

    @Inject
    EntityManager entities;

    @RestClient
    Downstream downstream;

    @RestClient
    Unreachable unreachable;

    @GET
    public void transfer(@RestQuery Run run, @RestQuery boolean orm, @RestQuery boolean refused) throws Exception {
        run.follow(() -> transactions.required(() -> {
            book(run, "debit", orm);
            run.record(refused ? unreachable.check() : downstream.check(run.id()));
            book(run, "credit", orm);
        }));
    }

    private void book(Run run, String entry, boolean orm) throws SQLException {
        if (orm) {
            entities.persist(Note.of(run, entry));
            entities.flush();
        } else {
            Db.usual().write(run, entry);
        }
    }
}
