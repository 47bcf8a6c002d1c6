package dev.curfew.samples.jdbc;

import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.SQLException;
import org.jboss.resteasy.reactive.RestQuery;

/** Hibernate ORM, with transactions by annotation. */
@Path("/orm")
public class OrmResource {
    @Inject
    EntityManager notes;

    @Inject
    JdbcResource jdbc;

    @GET
    @Path("sleep")
    public String sleep(@RestQuery double seconds) {
        return notes.createNativeQuery("SELECT 1 FROM pg_sleep(?1)")
                .setParameter(1, seconds)
                .getSingleResult()
                .toString();
    }

    @GET
    @Path("hog")
    public String hog() {
        return sleep(90);
    }

    @GET
    @Path("other-hog")
    @Transactional
    public String otherHog() {
        return sleep(90);
    }

    @GET
    @Path("timeout")
    @Transactional
    public String timeout() {
        return notes.createNativeQuery("SELECT current_setting('statement_timeout')")
                .getSingleResult()
                .toString();
    }

    @POST
    @Path("insert")
    @Transactional
    public void insert(@RestQuery String name, @RestQuery double seconds) throws SQLException {
        jdbc.insert(name, seconds);
    }

    @POST
    @Path("transaction")
    @Transactional
    public void transaction(@RestQuery String name, @RestQuery double seconds) {
        notes.persist(Note.named(name));
        sleep(seconds);
    }

    @POST
    @Path("swallow")
    public void swallow(@RestQuery String name, @RestQuery double seconds) {
        try {
            sleep(seconds);
        } catch (RuntimeException ignored) {
            // Goes on regardless.
        }
        transaction(name, 0);
    }

    @POST
    @Path("pause")
    @Transactional
    public void pause(@RestQuery String name, @RestQuery long millis) throws InterruptedException {
        notes.persist(Note.named(name));
        Thread.sleep(millis);
    }

    @POST
    @Path("later")
    public void later(@RestQuery double seconds) {
        jdbc.later(seconds);
    }
}
