package dev.curfew.samples.booking;

import io.quarkus.hibernate.orm.panache.PanacheEntityBase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** How often a booking has been charged. With 0, it is void. */
@Entity
public class Charge extends PanacheEntityBase {
    @Id
    public UUID booking;

    public int times;
}
