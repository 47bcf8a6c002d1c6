package dev.curfew.internal.idempotent;

import dev.curfew.internal.scope.AbstractScope;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A try in JTA transactions, one up to each step and one up to the answer. It belongs to the thread that made it. */
final class JtaAttempt extends Attempt implements Synchronization {
    /** How many {@code @Transactional} methods have joined, and are still running. */
    int joined;

    /** Whether a step is running, inside which another is an ordinary method. */
    boolean inStep;

    private final Jta jta;
    private final AbstractScope scope;
    private final Thread thread = Thread.currentThread();
    private @Nullable Transaction transaction;
    private boolean committing;
    private boolean marked;

    JtaAttempt(Jta jta, AbstractScope scope, UUID id, UUID fingerprint, boolean givesUp) {
        super(id, fingerprint, givesUp);
        this.jta = jta;
        this.scope = scope;
    }

    static @Nullable JtaAttempt current() {
        AbstractScope scope = AbstractScope.find();
        return scope != null && scope.root().keyedWork() instanceof JtaAttempt attempt ? attempt : null;
    }

    /** It takes no connection until its first statement. */
    void begin() throws Exception {
        jta.transactions.begin();
        committing = false;
        marked = false;
        transaction = jta.transactions.getTransaction();
        transaction.registerSynchronization(this);
    }

    /** Whether the calling code is in this try's transaction. */
    boolean isHere() throws SystemException {
        return thread.equals(Thread.currentThread())
                && transaction != null
                && transaction.equals(jta.transactions.getTransaction());
    }

    /** The claim has marked its transaction already. */
    void claimed() {
        marked = true;
    }

    @Override
    public @Nullable String markTransaction() {
        try {
            if (marked || !isHere()) {
                return null;
            }
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
        marked = true;
        return AttemptSql.mark(id);
    }

    /** Returns false if the transaction can only roll back. */
    boolean flush() throws SystemException {
        if (!isHere()) {
            throw notAtomic("The method has ended or left its transaction.");
        }
        boolean active = jta.transactions.getStatus() == Status.STATUS_ACTIVE;
        if (active) {
            jta.sessions.flush();
        }
        return active;
    }

    /** Returns false if another try has moved the key on. Outside a transaction it commits at once. */
    boolean save(@Nullable String[] values) throws SQLException {
        scope.check(); // The method may have caught its stop, and a transaction that began after that could commit.
        return AttemptSql.saved(jta.rows.all(AttemptSql.SAVE, values));
    }

    /** Fails if an earlier statement has. Postgres would answer the commit with a rollback, and no error. */
    void probe() throws SQLException {
        jta.rows.all("SELECT 1");
    }

    void commit() throws Exception {
        committing = true;
        jta.transactions.commit();
    }

    void rollBack() throws SystemException {
        if (jta.transactions.getStatus() != Status.STATUS_NO_TRANSACTION) {
            jta.transactions.rollback();
        }
    }

    /** So that nothing commits, whatever the method makes of the failure that it is about to get. */
    void doom() throws Exception {
        if (jta.transactions.getStatus() == Status.STATUS_NO_TRANSACTION) {
            begin();
        }
        if (jta.transactions.getStatus() == Status.STATUS_ACTIVE) {
            jta.transactions.setRollbackOnly();
        }
    }

    @Nullable
    KeyRow read() throws SQLException {
        return KeyRow.of(jta.rows.all(AttemptSql.READ, id.toString()), fingerprint);
    }

    @Override
    public void beforeCompletion() {
        if (!committing) {
            throw notAtomic("The method has tried to commit its transaction itself, which is what @Step is for.");
        }
    }

    @Override
    public void afterCompletion(int status) {}

    @Override
    public RuntimeException reasonToRefuse(Object connection) {
        return notAtomic("A blocking method has sent a write through the reactive pool.");
    }
}
