package dev.curfew.samples.bank;

import java.sql.ResultSet;
import java.sql.SQLException;

public record Balance(String tenant, int account, long cents) {
    static Balance of(Account account) {
        return new Balance(account.tenant, account.id, account.balance);
    }

    static Balance of(ResultSet row) throws SQLException {
        return new Balance(row.getString("tenant"), row.getInt("id"), row.getLong("balance"));
    }
}
