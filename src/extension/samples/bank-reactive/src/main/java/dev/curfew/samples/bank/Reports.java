package dev.curfew.samples.bank;

import io.quarkus.cache.CacheResult;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;

@ApplicationScoped
public class Reports {
    @Inject
    Tenants tenants;

    /** Every account, through a cursor. */
    public Uni<List<Balance>> statement(Tenant tenant) {
        return tenants.inTransaction(
                tenant,
                connection -> connection
                        .prepare("SELECT * FROM statement")
                        .chain(select -> select.createStream(3)
                                .toMulti()
                                .map(Balance::of)
                                .collect()
                                .asList()
                                .eventually(select::close)));
    }

    public Uni<Balance> valuation(Tenant tenant, int account) {
        return tenants.readLocked(
                tenant,
                account,
                connection -> connection
                        .preparedQuery("SELECT * FROM valuation WHERE id = $1")
                        .execute(Tuple.of(account))
                        .map(rows -> Balance.of(rows.iterator().next())));
    }

    @CacheResult(cacheName = "rates")
    public Uni<Rate> rate(Tenant tenant) {
        return tenants.read(
                tenant,
                connection -> connection
                        .query("SELECT tenant, basis_points FROM rate")
                        .execute()
                        .map(rows -> rows.iterator().next())
                        .map(row -> new Rate(row.getString(0), row.getInteger(1))));
    }
}
