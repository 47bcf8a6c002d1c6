package dev.curfew.samples.stops.reactive;

import jakarta.enterprise.context.RequestScoped;

/** The row that this request has taken. */
@RequestScoped
public class Claim {
    private String name;

    String name() {
        return name;
    }

    void remember(String taken) {
        name = taken;
    }
}
