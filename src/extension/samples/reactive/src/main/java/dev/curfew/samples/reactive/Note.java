package dev.curfew.samples.reactive;

@jakarta.persistence.Entity
public class Note extends io.quarkus.hibernate.reactive.panache.PanacheEntityBase {
    @jakarta.persistence.Id
    @jakarta.persistence.GeneratedValue(strategy = jakarta.persistence.GenerationType.IDENTITY)
    public Long id;

    public String name;

    static Note named(String name) {
        var note = new Note();
        note.name = name;
        return note;
    }
}
