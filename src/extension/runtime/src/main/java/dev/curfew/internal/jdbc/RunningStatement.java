package dev.curfew.internal.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.internal.sql.CancelSchedule;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.StatementPolicy.Cancel;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One statement, from before its timeout is set until its thread has the answer. After a stop it is cancelled until it
 * has ended. If that does not work, its connection is closed, which frees the thread.
 */
final class RunningStatement {

    /** How long a command that cannot be cancelled, such as a commit, may go on before the network counts as dead. */
    private static final long SILENCE_MS = 5000;

    final ScopedStatement request;
    final long startNanos = System.nanoTime();

    /** Whether it runs in a transaction of ours, and whether in one of the application's. */
    boolean wrapped;

    boolean inCallersTransaction;

    /** Whether our commands for it go in its {@link Preamble}. */
    boolean carries;

    private final JdbcPool pool;
    private final JdbcConnection backend;
    private final AtomicBoolean interrupted = new AtomicBoolean();

    /** Held while a cancel is on its way. A cancel names a backend, so nothing else may be sent until it is confirmed. */
    private final ReentrantLock cancelling = new ReentrantLock();

    private volatile Cancel cancel = Cancel.NEVER;
    private volatile boolean ended;
    private volatile boolean gaveUp;

    RunningStatement(JdbcPool pool, JdbcConnection backend, ScopedStatement request) {
        this.pool = pool;
        this.backend = backend;
        this.request = request;
    }

    /** Says what is sent next: the statement itself, or a command of ours before or after it. */
    void sending(Cancel next) {
        cancelling.lock();
        try {
            cancel = next;
        } finally {
            cancelling.unlock();
        }
    }

    boolean isCancellable() {
        return cancel != Cancel.NEVER;
    }

    void end() {
        ended = true;
    }

    /** Whether we have closed its connection. */
    boolean wasGivenUp() {
        return gaveUp;
    }

    void interrupt() {
        if (interrupted.compareAndSet(false, true)) {
            pool.inBackground(this::cancelUntilEnded);
        }
    }

    private void cancelUntilEnded() {
        long waitedMs = 0;
        var schedule = new CancelSchedule();
        long pauseMs = CancelSchedule.graceMs(System.nanoTime() - startNanos);
        while (true) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMs));
            waitedMs += pauseMs;
            pauseMs = schedule.nextPauseMs();
            if (ended) {
                return;
            }
            Cancel kind = cancel;
            boolean silent = kind == Cancel.NEVER && waitedMs > SILENCE_MS;
            JdbcPool.Standby standby =
                    kind == Cancel.UNLESS_STANDBY || silent ? pool.standby(backend) : JdbcPool.Standby.ABSENT;
            if (standby == JdbcPool.Standby.PRESENT || (kind == Cancel.NEVER && !silent)) {
                continue;
            }
            cancelling.lock();
            try {
                if (ended || cancel != kind) {
                    continue;
                }
                if (silent
                        || standby == JdbcPool.Standby.UNREACHABLE
                        || schedule.ignoredForMs() > CancelSchedule.CONFIRM_MS
                        || !pool.cancel(backend)) {
                    gaveUp = true;
                    pool.giveUp(backend);
                    return;
                }
                schedule.confirmed();
            } finally {
                cancelling.unlock();
            }
        }
    }
}
