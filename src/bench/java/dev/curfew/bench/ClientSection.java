package dev.curfew.bench;

import dev.curfew.bench.Clients.Client;
import java.util.List;

/** A section whose rows are some of the {@link Clients}. */
interface ClientSection extends Section {
    void compare(Rig rig, Client client, Report report);

    @Override
    default boolean needsShop(List<String> chosen) {
        return false;
    }

    @Override
    default void run(Rig rig, List<String> chosen, Report report) {
        Clients.CLIENTS.stream()
                .filter(client -> chosen.contains(client.name()))
                .forEach(client -> compare(rig, client, report));
    }
}
