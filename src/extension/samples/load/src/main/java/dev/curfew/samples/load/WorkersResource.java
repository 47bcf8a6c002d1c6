package dev.curfew.samples.load;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** Operations that hold a worker thread for {@code ms} milliseconds. */
@Path("/workers")
public class WorkersResource {
    @GET
    @Path("first")
    public String first(@RestQuery int ms) throws InterruptedException {
        return sleep(ms);
    }

    @GET
    @Path("second")
    public String second(@RestQuery int ms) throws InterruptedException {
        return sleep(ms);
    }

    @GET
    @Path("third")
    public String third(@RestQuery int ms) throws InterruptedException {
        return sleep(ms);
    }

    @GET
    @Path("fourth")
    public String fourth(@RestQuery int ms) throws InterruptedException {
        return sleep(ms);
    }

    private static String sleep(int ms) throws InterruptedException {
        Thread.sleep(ms);
        return "done";
    }
}
