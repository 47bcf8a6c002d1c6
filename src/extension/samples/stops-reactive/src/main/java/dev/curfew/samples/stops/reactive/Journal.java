package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** What the code has been through, in memory, under an id that the caller chooses. */
@Singleton
@Path("/journal/{id}")
public class Journal {
    private final Map<String, List<String>> entries = new ConcurrentHashMap<>();

    @GET
    public List<String> read(@RestPath String id) {
        return entries.computeIfAbsent(id, first -> new CopyOnWriteArrayList<>());
    }

    @POST
    public void add(@RestPath String id, @RestQuery String entry) {
        read(id).add(entry);
    }

    /** Notes how the work ends, as in "request cancelled", and then "request ended". */
    public <T> Uni<T> watch(String id, String name, Uni<T> work) {
        return work.onTermination().invoke((item, failure, cancelled) -> {
            add(id, name + (cancelled ? " cancelled" : failure == null ? " succeeded" : " failed"));
            add(id, name + " ended");
        });
    }
}
