package dev.curfew.samples.keys.orm;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Map;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

@RegisterRestClient(configKey = "peer")
public interface Peer {
    @POST
    @Path("{target}")
    String send(String target, Map<String, String> body);
}
