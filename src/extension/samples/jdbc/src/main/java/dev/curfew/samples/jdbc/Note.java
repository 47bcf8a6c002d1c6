package dev.curfew.samples.jdbc;

@jakarta.persistence.Entity
public class Note {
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
