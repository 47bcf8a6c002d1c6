package dev.curfew.it.probe;

import dev.curfew.deadline.NoDeadline;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Endpoints that keep their event loop busy for 5 ms. */
@Path("/busy")
public class BusyResource {
    @GET
    @Path("timed")
    @Operation(operationId = "busy")
    public Uni<String> timed() {
        for (long end = System.nanoTime() + 5_000_000; System.nanoTime() - end < 0; ) {
            Thread.onSpinWait();
        }
        return Uni.createFrom().item("done");
    }

    @GET
    @Path("untimed")
    @NoDeadline
    public Uni<String> untimed() {
        return timed();
    }
}
