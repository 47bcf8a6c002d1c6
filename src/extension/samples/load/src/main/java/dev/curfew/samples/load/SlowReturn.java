package dev.curfew.samples.load;

import io.agroal.api.AgroalPoolInterceptor;
import io.quarkus.arc.Unremovable;
import io.quarkus.arc.lookup.LookupIfProperty;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Draws out the moment in which Agroal takes a connection back. */
@Singleton
@Unremovable
@LookupIfProperty(name = "load.slow-return", stringValue = "true")
class SlowReturn implements AgroalPoolInterceptor {
    @Override
    public void onConnectionReturn(Connection connection) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
    }
}
