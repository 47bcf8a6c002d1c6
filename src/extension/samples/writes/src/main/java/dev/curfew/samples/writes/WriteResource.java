package dev.curfew.samples.writes;

import dev.curfew.idempotency.Idempotent;
import io.quarkus.security.Authenticated;
import jakarta.inject.Inject;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.SQLException;

/** One transaction; or a transaction, a call and another transaction. */
@Path("/")
@Authenticated
public class WriteResource {
    public record Debit(long cents) {}

    public record Receipt(long id) {}

    @Inject
    Ledger ledger;

    @Inject
    DbosWrites dbos;

    @POST
    @Path("plain/one")
    public Receipt plainOne(Debit debit) throws SQLException {
        return new Receipt(ledger.debit(debit.cents()));
    }

    @POST
    @Path("plain/three")
    public Receipt plainThree(Debit debit) throws SQLException {
        return new Receipt(ledger.debit(Ledger.call(ledger.debit(debit.cents()))));
    }

    @POST
    @Path("keyed/one")
    @Idempotent
    public Receipt keyedOne(Debit debit) throws SQLException {
        return new Receipt(ledger.debit(debit.cents()));
    }

    @POST
    @Path("keyed/three")
    @Idempotent
    public Receipt keyedThree(Debit debit) throws SQLException {
        return new Receipt(ledger.debit(Ledger.call(ledger.hold(debit.cents()))));
    }

    @POST
    @Path("dbos/one")
    public Receipt dbosOne(@HeaderParam("Idempotency-Key") String key, Debit debit) throws Exception {
        return new Receipt(dbos.once(key, () -> dbos.workflows.one(debit.cents())));
    }

    @POST
    @Path("dbos/three")
    public Receipt dbosThree(@HeaderParam("Idempotency-Key") String key, Debit debit) throws Exception {
        return new Receipt(dbos.once(key, () -> dbos.workflows.three(debit.cents())));
    }
}
