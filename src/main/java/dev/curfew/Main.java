package dev.curfew;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;

/** Sets the switches that are read before any settings are, and starts the service. */
@QuarkusMain
public final class Main {
    Main() {}

    public static void main(String... args) {
        // The gate checks the target itself and says what is wrong with it; Quarkus would answer an empty 400.
        System.setProperty("vertx.disableURIValidation", "true");
        Quarkus.run(args);
    }
}
