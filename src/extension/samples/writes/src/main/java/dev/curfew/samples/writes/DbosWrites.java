package dev.curfew.samples.writes;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/** The peer, on the same pool. Its transactional steps commit their record with the write. */
@Startup
@Singleton
public class DbosWrites {
    public interface Workflows {
        long one(long cents) throws SQLException;

        long three(long cents) throws SQLException;
    }

    public record Implementation(DBOS dbos, JdbcStepFactory steps) implements Workflows {
        @Override
        @Workflow
        public long one(long cents) throws SQLException {
            return debit(cents);
        }

        @Override
        @Workflow
        public long three(long cents) throws SQLException {
            long hold = debit(cents);
            return debit(dbos.runStep(() -> Ledger.call(hold), "call"));
        }

        private long debit(long cents) throws SQLException {
            return steps.<Long, SQLException>txStep(connection -> Ledger.debit(connection, cents), "debit");
        }
    }

    final Workflows workflows;

    DbosWrites(DataSource source) {
        var dbos = new DBOS(DBOSConfig.defaults("writes").withDataSource(source));
        workflows = dbos.registerProxy(Workflows.class, new Implementation(dbos, new JdbcStepFactory(dbos, source)));
        dbos.launch();
    }

    @SuppressWarnings("try") // The guard works by being open.
    long once(String key, Callable<Long> workflow) throws Exception {
        try (var named = new WorkflowOptions(key).setContext()) {
            return workflow.call();
        }
    }
}
