package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;

/** Single statements, on any of the datasources. */
@Path("statement")
public class StatementResource {
    @GET
    @Path("pid")
    public String pid(@RestQuery Db db) throws SQLException {
        return db.execute("SELECT pg_backend_pid()");
    }

    @GET
    @Path("slow")
    public void slow(@RestQuery Run run, @RestQuery Db db) throws Exception {
        run.follow(() -> db.execute(Db.SLOW));
    }

    @GET
    @Path("write")
    public void write(@RestQuery Run run, @RestQuery Db db) throws Exception {
        run.follow(() -> db.writeWhenLet(run, "written"));
    }

    @POST
    @Path("write")
    public void post(@RestQuery Run run, @RestQuery Db db) throws Exception {
        write(run, db);
    }

    @GET
    @Path("call")
    public void call(@RestQuery Run run, @RestQuery Db db) throws SQLException {
        db.execute("CALL write_and_commit(?, 'written')", run.id());
    }

    @GET
    @Path("block")
    public void block(@RestQuery Db db) throws SQLException {
        db.execute("DO $$ BEGIN INSERT INTO note (run, name) VALUES ('block', 'written'); COMMIT; END $$");
    }

    @GET
    @Path("batch")
    public int batch(@RestQuery Run run, @RestQuery Db db, @RestQuery boolean prepared) throws SQLException {
        try (Connection connection = db.connect();
                Statement plain = connection.createStatement();
                PreparedStatement call = connection.prepareStatement("CALL write_and_commit(?, ?)")) {
            for (String name : List.of("one", "two")) {
                if (prepared) {
                    call.setString(1, run.id());
                    call.setString(2, name);
                    call.addBatch();
                } else {
                    plain.addBatch("CALL write_and_commit(" + plain.enquoteLiteral(run.id()) + ", '" + name + "')");
                }
            }
            return (prepared ? call : plain).executeBatch().length;
        }
    }

    @GET
    @Path("columns")
    public int columns(@RestQuery Db db) throws SQLException {
        try (Connection connection = db.connect();
                PreparedStatement select = connection.prepareStatement("SELECT * FROM shape");
                ResultSet rows = select.executeQuery()) {
            return rows.getMetaData().getColumnCount();
        }
    }
}
