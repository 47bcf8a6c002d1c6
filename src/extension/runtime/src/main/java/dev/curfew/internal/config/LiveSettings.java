package dev.curfew.internal.config;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfig;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Lays the file of {@code curfew.live-settings} over the other settings, at start and whenever it changes. */
@Singleton
public final class LiveSettings {
    private static final Logger LOG = Logger.getLogger(LiveSettings.class);

    /** Not the worker pool, which may be full in the very incident that the file is changed for. */
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor(work -> {
        var thread = new Thread(work, "curfew-settings");
        thread.setDaemon(true);
        return thread;
    });

    private final @Nullable Path file;
    private final Tunings fixed;
    private final Tunings atStart;

    // These belong to the reader's thread. Each is the file's text, or null if it could not be read.
    private @Nullable String handled = "";
    private @Nullable String lastRead = "";

    LiveSettings(DeadlineConfig settings, Config config) {
        file = settings.liveSettings().orElse(null);
        fixed = Tunings.of(settings, config.unwrap(SmallRyeConfig.class));
        handled = file == null ? "" : read(file);
        atStart = layOver(handled);
    }

    public Tunings atStart() {
        return atStart;
    }

    /** The action may refuse what it is given, with a {@link ConfigurationException}. */
    public void watch(Consumer<Tunings> apply) {
        Path watched = file;
        if (watched != null) {
            reader.scheduleWithFixedDelay(() -> look(read(watched), apply), 1, 1, SECONDS);
        }
    }

    /** A change counts once it has been read twice, since a file that is being written may be empty or half there. */
    private void look(@Nullable String text, Consumer<Tunings> apply) {
        boolean settled = Objects.equals(text, lastRead);
        lastRead = text;
        if (!settled || Objects.equals(text, handled)) {
            return;
        }
        handled = text;
        try {
            Tunings next = layOver(text);
            if (!atStart.isOff()) {
                apply.accept(next);
            } else if (!next.isOff()) {
                LOG.warn("Curfew was off at start, so it stays off. It needs a restart to take the mode in " + file);
            }
        } catch (ConfigurationException bad) {
            LOG.error("The live settings have not changed. " + bad.getMessage());
        }
    }

    private Tunings layOver(@Nullable String text) {
        if (text == null) {
            throw new ConfigurationException("curfew.live-settings: cannot read " + file + " as UTF-8.");
        }
        try {
            return Tunings.parse(text).over(fixed);
        } catch (IOException | IllegalArgumentException | ConfigurationException bad) {
            throw new ConfigurationException("In " + file + ": " + bad.getMessage());
        }
    }

    private static @Nullable String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException unreadable) {
            return null;
        }
    }

    @PreDestroy
    void stop() {
        reader.shutdownNow();
    }
}
