package dev.curfew.internal.config;

import dev.curfew.internal.text.Text;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jboss.logging.Logger;

/** The secrets in a file, one a line. The file is read again every second, so they rotate without a restart. */
public final class TokenFile {
    private static final Logger LOG = Logger.getLogger(TokenFile.class);

    private final String setting;
    private final Path path;
    private final int minLength;
    private volatile List<String> tokens = List.of();
    private volatile String fault = "";

    /** Stops the start if the file cannot be read or has a bad line. */
    public TokenFile(Vertx vertx, String setting, Path path, int minLength) {
        this.setting = setting;
        this.path = path;
        this.minLength = minLength;
        fault = read();
        if (!fault.isEmpty()) {
            throw new ConfigurationException(fault);
        }
        vertx.setPeriodic(
                1000,
                timer -> vertx.executeBlocking(this::read).onSuccess(found -> {
                    if (!found.isEmpty() && !found.equals(fault)) {
                        LOG.warn(found);
                    }
                    fault = found;
                }));
    }

    public List<String> tokens() {
        return tokens;
    }

    /** Returns what is wrong, if anything. Good lines count even beside a bad one, so a revocation always works. */
    private String read() {
        try {
            List<String> lines = Files.readString(path)
                    .replace("\uFEFF", "")
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList();
            tokens = lines.stream()
                    .filter(line -> line.length() >= minLength && Text.isPrintableAscii(line))
                    .toList();
            return tokens.size() == lines.size()
                    ? ""
                    : "%s: each line of %s needs %s or more printable ASCII characters."
                            .formatted(setting, path, minLength);
        } catch (IOException e) {
            String unreadable = "%s: cannot read %s (%s)."
                    .formatted(setting, path, e.getClass().getSimpleName());
            // Once may be the gap while the file is replaced. Twice means that its tokens are withdrawn.
            if (unreadable.equals(fault)) {
                tokens = List.of();
            }
            return unreadable;
        }
    }
}
