package dev.curfew.samples.stops;

import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

@Path("runs")
public class RunsResource {
    @ServerRequestFilter
    void recordHangUp(RoutingContext request) {
        String id = request.request().getParam("run");
        if (id != null) {
            request.addEndHandler(end -> {
                if (end.failed()) {
                    // After the other end handlers, one of which stops the request.
                    request.vertx().runOnContext(later -> Run.valueOf(id).record("hung up"));
                }
            });
        }
    }

    @GET
    @Path("events")
    public String events(@RestQuery Run of) {
        return String.join("\n", of.events());
    }

    @POST
    @Path("resume")
    public void resume(@RestQuery Run of) {
        of.resume();
    }

    /** Answers with how many have not ended yet. */
    @POST
    @Path("resume-all")
    public int resumeAll() {
        List<Run> unfinished = Run.unfinished().toList();
        unfinished.forEach(Run::resume);
        return unfinished.size();
    }
}
