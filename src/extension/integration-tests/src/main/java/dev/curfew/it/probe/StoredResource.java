package dev.curfew.it.probe;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Map;
import java.util.Set;
import org.jboss.resteasy.reactive.RestHeader;

/** A release has stored keys for these endpoints, so their names, paths and bodies must stay as they are. */
@Path("/stored")
public class StoredResource {
    private final Keys keys;

    enum Day {
        MONDAY,
        FRIDAY
    }

    record Topping(String name, int grams) {}

    record Pizza(Set<Topping> toppings, Set<Day> days, Map<String, Set<Integer>> tables) {}

    record Login(
            String name,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String password) {}

    StoredResource(Keys keys) {
        this.keys = keys;
    }

    @POST
    @Path("pizza")
    public Uni<Answer> pizza(@RestHeader(Key.HEADER) String key, Pizza body) {
        return keys.once(Key.of(key, body), tx -> Uni.createFrom().item(Answer.of(201, Map.of("baked", true))));
    }

    @POST
    @Path("login")
    public Uni<Answer> login(@RestHeader(Key.HEADER) String key, Login body) {
        return keys.once(Key.of(key, body), tx -> Uni.createFrom().item(Answer.of(201, body)));
    }
}
