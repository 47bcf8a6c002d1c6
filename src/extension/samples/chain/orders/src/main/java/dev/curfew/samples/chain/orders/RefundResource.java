package dev.curfew.samples.chain.orders;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Deadline;
import dev.curfew.idempotency.Idempotent;
import dev.curfew.idempotency.Step;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.util.UUID;

@Path("/refunds")
public class RefundResource {
    @POST
    @Idempotent(anonymous = true)
    @Deadline(name = "refund", limit = "20s", criticality = Criticality.CRITICAL)
    public Response anyNameWillDo(@QueryParam("status") int status) {
        return Response.status(status).entity(begin()).build();
    }

    @Step(name = "begin", abandoned = "giveUp")
    String begin() {
        return UUID.randomUUID().toString();
    }

    Response giveUp(String id) {
        return Response.status(410).build();
    }
}
