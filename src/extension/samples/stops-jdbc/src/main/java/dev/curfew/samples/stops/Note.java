package dev.curfew.samples.stops;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
public class Note {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public Long id;

    public String run;
    public String name;

    static Note of(Run run, String name) {
        var note = new Note();
        note.run = run.id();
        note.name = name;
        return note;
    }
}
