package dev.curfew.samples.bank;

import io.quarkus.cache.CacheResult;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

@ApplicationScoped
public class Reports {
    @Inject
    Tenants tenants;

    /** Every account, through a cursor. */
    @Transactional
    public List<Balance> statement(Tenant tenant) {
        return tenants.inTransaction(tenant, connection -> {
            try (var select = connection.prepareStatement("SELECT * FROM statement")) {
                select.setFetchSize(3);
                return balances(select.executeQuery());
            }
        });
    }

    public Balance valuation(Tenant tenant, int account) {
        return tenants.readLocked(tenant, account, connection -> {
            try (var select = connection.prepareStatement("SELECT * FROM valuation WHERE id = ?")) {
                select.setInt(1, account);
                return balances(select.executeQuery()).get(0);
            }
        });
    }

    @CacheResult(cacheName = "rates")
    public Rate rate(Tenant tenant) {
        return tenants.read(tenant, connection -> {
            try (var select = connection.prepareStatement("SELECT tenant, basis_points FROM rate");
                    ResultSet row = select.executeQuery()) {
                row.next();
                return new Rate(row.getString(1), row.getInt(2));
            }
        });
    }

    static List<Balance> balances(ResultSet rows) throws SQLException {
        var balances = new ArrayList<Balance>();
        while (rows.next()) {
            balances.add(Balance.of(rows));
        }
        return balances;
    }
}
