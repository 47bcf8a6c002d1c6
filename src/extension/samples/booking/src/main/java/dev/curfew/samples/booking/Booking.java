package dev.curfew.samples.booking;

import io.quarkus.hibernate.orm.panache.PanacheEntityBase;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** While it has a seat, nobody else can have that. */
@Entity
public class Booking extends PanacheEntityBase {
    @Id
    public UUID id = UUID.randomUUID();

    @Column(unique = true)
    public String seat;

    public String customer;
    public String state = "held";
}
