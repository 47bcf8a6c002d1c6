package dev.curfew.samples.endings;

import io.quarkus.resteasy.reactive.jackson.SecureField;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.UUID;

@Entity
public class Payment {
    @Id
    public UUID id = UUID.randomUUID();

    public String name;

    @Version
    public int version;

    @SecureField(rolesAllowed = "admin")
    public String secret = "hidden";

    public static Payment of(String name) {
        var payment = new Payment();
        payment.name = name;
        return payment;
    }
}
