package dev.curfew.shop;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives from {@code curfew.services} whether each half of the shop is on, and which migrations it needs. */
public final class Services implements ConfigSourceInterceptor {
    /** The settings that {@code @EndpointDisabled} reads. Each is {@code true} or {@code false}. */
    public static final String ORDERS = "shop.serves-orders";

    public static final String PAYMENTS = "shop.serves-payments";

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext settings, String name) {
        String value = switch (name) {
            case ORDERS -> Boolean.toString(served(settings).contains("orders"));
            case PAYMENTS -> Boolean.toString(served(settings).contains("payments"));
            case "curfew.db.migrations" ->
                served(settings).stream()
                        .map(service -> ",db/" + service)
                        .collect(Collectors.joining("", "db/migration", ""));
            default -> null;
        };
        return value == null
                ? settings.proceed(name)
                : ConfigValue.builder()
                        .withName(name)
                        .withValue(value)
                        .withRawValue(value)
                        .build();
    }

    /** {@link ShopSettings} refuses a name that is neither. */
    private static List<String> served(ConfigSourceInterceptorContext settings) {
        ConfigValue given = settings.restart("curfew.services");
        String names = given == null || given.getValue() == null ? ShopSettings.BOTH : given.getValue();
        return Stream.of("orders", "payments")
                .filter(names.toLowerCase(Locale.ROOT)::contains)
                .toList();
    }
}
