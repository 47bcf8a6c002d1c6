package dev.curfew.samples.ordinary;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.MatrixParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.multipart.FileUpload;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** A service that has never heard of Curfew. */
@Path("/library")
public class LibraryResource {
    private final DataSource jdbc;
    private final io.vertx.mutiny.sqlclient.Pool pool;

    public record Book(String title, int pages) {}

    LibraryResource(DataSource jdbc, io.vertx.mutiny.sqlclient.Pool pool) {
        this.jdbc = jdbc;
        this.pool = pool;
    }

    @ServerExceptionMapper
    Response onBug(RuntimeException bug) {
        return Response.serverError()
                .entity(Map.of("oops", bug.getClass().getSimpleName()))
                .type(MediaType.APPLICATION_JSON)
                .build();
    }

    @GET
    @Path("bug")
    public Uni<Integer> bug() {
        return pool.query("SELECT 1 / 0").execute().map(rows -> rows.size());
    }

    @POST
    @Path("books")
    public Book add(Book book) {
        return book;
    }

    @GET
    @Path("private")
    @RolesAllowed("reader")
    public String name(@jakarta.ws.rs.core.Context SecurityContext security) {
        return security.getUserPrincipal().getName();
    }

    @GET
    @Path("shelf")
    public String shelf(@MatrixParam("row") String row) {
        return row;
    }

    @POST
    @Path("form")
    public String form(@RestForm String title) {
        return title;
    }

    @POST
    @Path("upload")
    public long upload(@RestForm FileUpload file) {
        return file.size();
    }

    @GET
    @Path("stream")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    public Multi<Long> stream() {
        return Multi.createFrom().ticks().every(Duration.ofSeconds(1)).select().first(4);
    }

    @GET
    @Path("report")
    public Uni<String> report() {
        return pool.query("SELECT current_setting('statement_timeout') FROM pg_sleep(3.5)")
                .execute()
                .map(rows -> rows.iterator().next().getString(0));
    }

    @POST
    @Path("loan")
    public void lend(@RestQuery String name) throws SQLException {
        try (var connection = jdbc.getConnection();
                var charge = connection.prepareStatement("INSERT INTO steps SELECT ? FROM pg_sleep(1)")) {
            charge.setString(1, name);
            charge.execute();
        }
        pool.preparedQuery("INSERT INTO steps VALUES ($1)").executeAndAwait(io.vertx.mutiny.sqlclient.Tuple.of(name));
    }
}
