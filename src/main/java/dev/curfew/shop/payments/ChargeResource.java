package dev.curfew.shop.payments;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Deadline;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Effect;
import dev.curfew.idempotency.Key;
import dev.curfew.idempotency.Keys;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.problem.Problem;
import dev.curfew.shop.Services;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.Json;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.annotation.security.RolesAllowed;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.hibernate.validator.constraints.CodePointLength;
import org.jspecify.annotations.Nullable;

/** Charges. A reference has one result for ever, whatever key comes with it. */
@Path("/charges")
@RolesAllowed("service")
@EndpointDisabled(name = Services.PAYMENTS, stringValue = "false")
public class ChargeResource {
    private static final String COLUMNS =
            "reference, account_id AS \"accountId\", amount_cents AS \"amountCents\", status";

    /** The update changes nothing, but unlike DO NOTHING it returns a row that has only just been committed. */
    private static final String OR_AS_IT_IS =
            "ON CONFLICT (reference) DO UPDATE SET status = charges.status RETURNING " + COLUMNS;

    /** A reference that is taken breaks the primary key, which undoes the debit. $4 is the answer's body. */
    private static final Effect CAPTURE = new Effect("""
            WITH debit AS (
                UPDATE accounts SET balance_cents = balance_cents - $3
                WHERE id = CASE WHEN key_is_new THEN $2 END AND balance_cents >= $3 RETURNING 1
            ), charge AS (
                INSERT INTO charges (reference, account_id, amount_cents, status)
                SELECT $1, $2, $3, 'captured' FROM debit RETURNING 1
            ), answer (status, body, location) AS NOT MATERIALIZED (SELECT 201, $4::text, NULL FROM charge)""");

    /** For what could not be captured. A reference that is taken keeps its result. */
    private static final Effect DECLINE = new Effect("""
            WITH charge AS (
                INSERT INTO charges (reference, account_id, amount_cents, status)
                SELECT $1, $2, $3, 'declined' WHERE key_is_new %s
            ),
            same AS (SELECT * FROM charge WHERE "accountId" = $2 AND "amountCents" = $3),
            answer (status, body, location) AS (
                SELECT 201, to_json(same)::text, NULL FROM same WHERE status = 'captured'
                UNION ALL SELECT %s FROM same WHERE status = 'declined'
                UNION ALL SELECT %s FROM charge WHERE status = 'voided'
                UNION ALL SELECT %s FROM charge WHERE status <> 'voided' AND NOT EXISTS (SELECT FROM same)
            )""".formatted(
            OR_AS_IT_IS,
            Answer.columns(new Problem(402, "insufficient-funds", "The account cannot cover this amount.")),
            Answer.columns(new Problem(410, "charge-voided", "This reference has been voided.")),
            Answer.columns(new Problem(422, "reference-reused", "This reference has another account or amount."))));

    private static final String FIND = "SELECT " + COLUMNS + " FROM charges WHERE reference = $1";

    private static final String VOID = "INSERT INTO charges (reference, status) VALUES ($1, 'voided') " + OR_AS_IT_IS;

    private final Database db;
    private final Lookup<Charge> charges;
    private final Keys keys;

    record NewCharge(
            @NotNull @CodePointLength(min = 1, max = 255) String reference,
            @NotNull @CodePointLength(min = 1, max = 255) String accountId,
            @NotNull @Min(1) @Max(AccountResource.MAX_CENTS) Long amountCents) {}

    record Charge(
            String reference,
            @Nullable String accountId,
            @Nullable Long amountCents,
            String status) {
        static Charge from(Row row) {
            return new Charge(row.getString(0), row.getString(1), row.getLong(2), row.getString(3));
        }
    }

    ChargeResource(Database db, Keys keys) {
        this.db = db;
        this.charges = db.lookup(FIND, Charge::from);
        this.keys = keys;
    }

    @POST
    @Deadline(criticality = Criticality.CRITICAL)
    @Operation(operationId = "charge", summary = "Take money from an account")
    @APIResponseSchema(responseCode = "201", value = Charge.class)
    @APIResponse(responseCode = "402", description = "`insufficient-funds`")
    @APIResponse(responseCode = "410", description = "`charge-voided`")
    @APIResponse(responseCode = "422", description = "`reference-reused`")
    public Uni<Answer> charge(@HeaderParam(Key.HEADER) String header, @NotNull @Valid NewCharge body) {
        Key key = Key.of(header, body);
        String captured = Json.encode(new Charge(body.reference(), body.accountId(), body.amountCents(), "captured"));
        Supplier<Uni<Answer>> decline =
                () -> keys.once(key, DECLINE, Tuple.of(body.reference(), body.accountId(), body.amountCents()));
        return keys.onceOrElse(
                        key,
                        CAPTURE,
                        Tuple.of(body.reference(), body.accountId(), body.amountCents(), captured),
                        decline)
                .onFailure(failure -> failure instanceof PgException e && "charges_pkey".equals(e.getConstraint()))
                .recoverWithUni(decline::get);
    }

    @GET
    @Path("{reference}")
    @Operation(operationId = "get-charge", summary = "A charge: captured, declined or voided")
    public Uni<Charge> get(String reference) {
        return charges.one(reference);
    }

    @PUT
    @Path("{reference}/void")
    @Operation(operationId = "void-charge", summary = "Void an unseen reference for good; any other stays as it is")
    public Uni<Charge> voidUnlessSeen(String reference) {
        return db.one(VOID, Tuple.of(reference), Charge::from);
    }
}
