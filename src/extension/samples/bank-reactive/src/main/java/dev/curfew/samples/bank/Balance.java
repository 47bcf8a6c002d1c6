package dev.curfew.samples.bank;

import io.vertx.mutiny.sqlclient.Row;

public record Balance(String tenant, int account, long cents) {
    static Balance of(Account account) {
        return new Balance(account.tenant, account.id, account.balance);
    }

    static Balance of(Row row) {
        return new Balance(row.getString("tenant"), row.getInteger("id"), row.getLong("balance"));
    }
}
