package dev.curfew.samples.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.UUID;

/** One row of the ledger. The entries of a reference add up to zero. */
@Entity
public class Entry {
    @Id
    @GeneratedValue
    public UUID id;

    public String reference;
    public int account;
    public long amount;

    static Entry of(String reference, int account, long amount) {
        var entry = new Entry();
        entry.reference = reference;
        entry.account = account;
        entry.amount = amount;
        return entry;
    }
}
