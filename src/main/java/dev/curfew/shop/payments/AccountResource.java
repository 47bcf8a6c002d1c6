package dev.curfew.shop.payments;

import dev.curfew.deadline.Scope;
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
import io.vertx.sqlclient.Tuple;
import jakarta.annotation.security.RolesAllowed;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.SecurityContext;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

/** Balances, and the deposits that fill them. */
@Path("/accounts/{id}")
@EndpointDisabled(name = Services.PAYMENTS, stringValue = "false")
public class AccountResource {
    static final long MAX_CENTS = 1_000_000_000_000_000L;

    private static final String FIND = "SELECT id, balance_cents FROM accounts WHERE id = $1 AND (id = $2 OR $3)";
    private static final Effect DEPOSIT = new Effect("""
            WITH deposit AS (
                INSERT INTO accounts AS account (id, balance_cents) SELECT $1, $2::bigint WHERE key_is_new
                ON CONFLICT (id) DO UPDATE SET balance_cents = account.balance_cents + $2
                    WHERE account.balance_cents + $2 <= %s
                RETURNING id AS "accountId", $2 AS "amountCents", balance_cents AS "balanceCents"
            ), answer (status, body, location) AS (
                SELECT 201, to_json(deposit)::text, NULL FROM deposit
                UNION ALL SELECT %s WHERE NOT EXISTS (SELECT FROM deposit)
            )""".formatted(
                    MAX_CENTS, Answer.columns(new Problem(422, "balance-limit", "A balance is at most 10^15 cents."))));

    private final Lookup<Account> accounts;
    private final Keys keys;

    record Account(String id, long balanceCents) {}

    record Deposit(@NotNull @Min(1) @Max(MAX_CENTS) Long amountCents) {}

    AccountResource(Database db, Keys keys) {
        this.accounts = db.lookup(FIND, row -> new Account(row.getString(0), row.getLong(1)));
        this.keys = keys;
    }

    @GET
    @Operation(operationId = "get-account", summary = "The balance, for its owner or an admin")
    public Uni<Account> get(String id, @Context SecurityContext security) {
        return accounts.one(id, Scope.current().caller(), security.isUserInRole("admin"));
    }

    @POST
    @Path("deposits")
    @RolesAllowed("admin")
    @Operation(operationId = "deposit", summary = "Add money; the first deposit opens the account")
    @APIResponse(responseCode = "201", description = "`accountId`, `amountCents` and the new `balanceCents`")
    @APIResponse(responseCode = "422", description = "`balance-limit`")
    public Uni<Answer> deposit(String id, @HeaderParam(Key.HEADER) String key, @NotNull @Valid Deposit body) {
        return keys.once(Key.of(key, body), DEPOSIT, Tuple.of(id, body.amountCents()));
    }
}
