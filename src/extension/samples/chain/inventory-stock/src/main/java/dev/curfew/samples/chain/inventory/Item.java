package dev.curfew.samples.chain.inventory;

import io.quarkus.hibernate.reactive.panache.PanacheEntityBase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Item extends PanacheEntityBase {
    @Id
    public String id;

    public int taken;
}
