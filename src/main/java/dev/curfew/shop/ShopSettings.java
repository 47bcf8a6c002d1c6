package dev.curfew.shop;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Set;
import org.hibernate.validator.constraints.time.DurationMin;

/** Which halves of the shop this process serves, and how long an order may stay pending. */
@ConfigMapping(prefix = "curfew")
public interface ShopSettings {
    String BOTH = "orders,payments";

    enum Service {
        ORDERS,
        PAYMENTS
    }

    @WithDefault(BOTH)
    Set<Service> services();

    @WithName("orders.give-up-after")
    @WithDefault("60s")
    @DurationMin(millis = 1)
    Duration giveUpAfter();
}
