package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.PanacheEntityBase;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.SqlClient;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
public class Note extends PanacheEntityBase {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public Long id;

    public String name;

    public static Uni<Void> save(String name) {
        var note = new Note();
        note.name = name;
        return note.persistAndFlush().replaceWithVoid();
    }

    public static Uni<Void> insert(SqlClient on, String name) {
        return on.preparedQuery("INSERT INTO note (name) VALUES ($1)")
                .execute(Tuple.of(name))
                .replaceWithVoid();
    }
}
