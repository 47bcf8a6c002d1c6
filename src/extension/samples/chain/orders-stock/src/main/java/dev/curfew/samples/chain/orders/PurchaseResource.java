package dev.curfew.samples.chain.orders;

import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/purchases/{id}")
public class PurchaseResource {
    @RestClient
    Inventory inventory;

    @Inject
    DataSource source;

    @GET
    public String get(String id) {
        return inventory.get(Purchase.<Purchase>findById(id).item).id();
    }

    @POST
    @Transactional
    public int add(String id) {
        var purchase = new Purchase();
        purchase.id = id;
        purchase.item = "lamp";
        purchase.persistAndFlush();
        return inventory.take(purchase.item);
    }

    @GET
    @Path("plain")
    public boolean exists(String id) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement query = connection.prepareStatement("SELECT FROM purchase WHERE id = ?")) {
            query.setString(1, id);
            return query.executeQuery().next();
        }
    }

    @POST
    @Path("plain")
    public int touch(String id) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE purchase SET item = item WHERE id = ?")) {
            update.setString(1, id);
            return update.executeUpdate();
        }
    }

    @POST
    @Path("orm")
    @Transactional
    public int change(String id) {
        return Purchase.update("item = ?1", Purchase.<Purchase>findById(id).item);
    }

    @POST
    @Path("batch")
    public int touchTwice(String id) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE purchase SET item = item WHERE id = ?")) {
            update.setString(1, id);
            update.addBatch();
            update.addBatch();
            return IntStream.of(update.executeBatch()).sum();
        }
    }
}
