package dev.curfew.samples.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Account {
    @Id
    public int id;

    public String tenant;
    public long balance;
}
