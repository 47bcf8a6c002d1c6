package dev.curfew.shop;

import dev.curfew.settings.OptionalService;
import dev.curfew.shop.ShopSettings.Service;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Locale;

/** Switches each half of the shop on or off, from {@code curfew.services}. */
@Singleton
final class Services {
    @Produces
    OptionalService orders(ShopSettings settings) {
        return part(Service.ORDERS, settings);
    }

    @Produces
    OptionalService payments(ShopSettings settings) {
        return part(Service.PAYMENTS, settings);
    }

    private static OptionalService part(Service service, ShopSettings settings) {
        String name = service.name().toLowerCase(Locale.ROOT);
        return new OptionalService(
                name,
                Services.class.getPackageName() + "." + name,
                settings.services().contains(service));
    }
}
