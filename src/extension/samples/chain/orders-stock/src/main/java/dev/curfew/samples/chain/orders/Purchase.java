package dev.curfew.samples.chain.orders;

import io.quarkus.hibernate.orm.panache.PanacheEntityBase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Purchase extends PanacheEntityBase {
    @Id
    public String id;

    public String item;
}
