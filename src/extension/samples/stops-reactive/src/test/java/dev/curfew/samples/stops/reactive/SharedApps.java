package dev.curfew.samples.stops.reactive;

import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps what a failed test has left on a connection from failing the tests after it. */
final class SharedApps implements AfterEachCallback {
    @Override
    public void afterEach(ExtensionContext test) {
        if (test.getExecutionException().isPresent()) {
            Stream.of(Build.values()).map(App::of).forEach(App::reconnect);
        }
    }
}
