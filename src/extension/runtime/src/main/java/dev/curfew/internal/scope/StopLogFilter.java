package dev.curfew.internal.scope;

import io.quarkus.bootstrap.logging.InitialConfigurator;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Filter;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jspecify.annotations.Nullable;

/**
 * Drops the warnings and errors with which libraries report a failure that we have caused on purpose. The
 * {@link FailureLog} has one line for it. What the application logs is left alone.
 */
@Singleton
final class StopLogFilter implements Filter {
    private static final List<String> LIBRARIES = List.of(
            "org.hibernate.",
            "com.arjuna.",
            "io.quarkus.",
            "org.jboss.resteasy.",
            "com.github.benmanes.caffeine.",
            "io.smallrye.",
            "io.grpc.");

    /** What they say with no exception of ours: its SQLSTATE or summary, or that a transaction is left open or cannot commit. */
    private static final List<String> SIGNS = List.of(
            "57014",
            Budget.EXCEEDED,
            Stops.CALLER_GONE.code(),
            Budget.OVERLOADED + " (",
            "Nobody is waiting",
            "The time budget ran out",
            "HR000090",
            "ARJUNA016053");

    private @Nullable Filter before;

    void start(@Observes @Priority(0) StartupEvent start) {
        before = InitialConfigurator.DELAYED_HANDLER.getFilter();
        InitialConfigurator.DELAYED_HANDLER.setFilter(this);
    }

    void stop(@Observes @Priority(Integer.MAX_VALUE) ShutdownEvent shutdown) {
        InitialConfigurator.DELAYED_HANDLER.setFilter(before);
    }

    @Override
    public boolean isLoggable(LogRecord line) {
        return !isNoise(line) && (before == null || before.isLoggable(line));
    }

    private static boolean isNoise(LogRecord line) {
        String category = String.valueOf(line.getLoggerName());
        if (line.getLevel().intValue() < Level.WARNING.intValue()
                || LIBRARIES.stream().noneMatch(category::startsWith)) {
            return false;
        }
        AbstractScope scope = AbstractScope.find();
        var cause = Stops.causeOf(line.getThrown());
        if (cause != null) {
            return Stops.isStopOrOverload(cause) && (scope == null || scope.mayAnswerWith(cause));
        }
        if (scope == null || !scope.lifecycle().hasFailed()) {
            return false;
        }
        String text = line.getMessage()
                + Arrays.toString(line.getParameters())
                + Stops.chain(line.getThrown()).toList();
        return SIGNS.stream().anyMatch(text::contains);
    }
}
