package dev.curfew.samples.stops;

import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

@Path("orm")
public class OrmResource {
    @Inject
    EntityManager entities;

    @Inject
    Transactions transactions;

    @GET
    public void write(@RestQuery Run run, @RestQuery double seconds) throws Exception {
        run.follow(() -> transactions.required(() -> {
            entities.persist(Note.of(run, "written"));
            entities.createNativeQuery("SELECT 1 FROM pg_sleep(?1)")
                    .setParameter(1, seconds)
                    .getSingleResult();
        }));
    }

    @GET
    @Path("bug")
    public void bug(@RestQuery Run run) {
        run.attempt("query", () -> entities.createNativeQuery("SELECT 1 / 0").getSingleResult());
    }
}
