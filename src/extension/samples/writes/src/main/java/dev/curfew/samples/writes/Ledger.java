package dev.curfew.samples.writes;

import dev.curfew.idempotency.Step;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.core.Response;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

@ApplicationScoped
public class Ledger {
    @Inject
    DataSource source;

    static long debit(Connection connection, long cents) throws SQLException {
        try (var statement = connection.prepareStatement("INSERT INTO debits (cents) VALUES (?) RETURNING id")) {
            statement.setLong(1, cents);
            try (var rows = statement.executeQuery()) {
                rows.next();
                return rows.getLong(1);
            }
        }
    }

    @Transactional
    public long debit(long cents) throws SQLException {
        try (Connection connection = source.getConnection()) {
            return debit(connection, cents);
        }
    }

    @Step(name = "hold", abandoned = "giveUp")
    @Transactional
    public long hold(long cents) throws SQLException {
        return debit(cents);
    }

    /** Stands for a call, which takes no time. */
    static long call(long hold) {
        return hold % 100;
    }

    Response giveUp(long hold) {
        return Response.status(410).build();
    }
}
