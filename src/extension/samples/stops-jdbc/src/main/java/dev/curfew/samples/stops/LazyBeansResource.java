package dev.curfew.samples.stops;

import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

/** Each of its beans is made by the first request that uses it. */
@Path("lazy")
public class LazyBeansResource {
    @ApplicationScoped
    static class Heartbeat {
        @Inject
        Timers timers;

        @PostConstruct
        void start() {
            timers.writeOnceResumed(Run.valueOf("heartbeat"));
        }

        void use(Run run) throws Exception {
            run.pause();
        }
    }

    @ApplicationScoped
    static class Catalogue {
        @PostConstruct
        void load() {
            Run run = Run.valueOf("catalogue");
            run.attempt("load", () -> Db.usual().writeWhenLet(run, "loaded"));
        }

        void use(Run run) {
            run.record("used");
        }
    }

    @Inject
    Heartbeat heartbeat;

    @Inject
    Catalogue catalogue;

    @Inject
    Timers timers;

    @GET
    @Path("heartbeat")
    public void heartbeat(@RestQuery Run run) throws Exception {
        run.follow(() -> heartbeat.use(run));
    }

    @GET
    @Path("catalogue")
    public void catalogue(@RestQuery Run run) throws Exception {
        run.follow(() -> catalogue.use(run));
    }

    @GET
    @Path("timer")
    public void timer(@RestQuery Run run) throws Exception {
        run.follow(() -> {
            timers.writeOnceResumed(run);
            Db.usual().execute(Db.SLOW);
        });
    }
}
