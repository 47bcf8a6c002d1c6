package dev.curfew.internal.client;

import dev.curfew.internal.scope.Operations;
import dev.curfew.internal.scope.OuterRetry;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One REST client's state, and the settings of its methods. */
final class RestClientSettings {
    private static final String RETRY = "org.eclipse.microprofile.faulttolerance.Retry";

    final DownstreamState peer;
    private final CallSettings ofClient;
    private final Map<String, CallSettings> bySpelling;
    private final Map<String, CallSettings> byMethod = new ConcurrentHashMap<>();

    RestClientSettings(DownstreamState peer, CallSettings ofClient, Map<String, CallSettings> bySpelling) {
        this.peer = peer;
        this.ofClient = ofClient;
        this.bySpelling = bySpelling;
    }

    /** The method is null for a client from {@code ClientBuilder}. */
    CallSettings of(@Nullable Method method) {
        return method == null || bySpelling.isEmpty()
                ? ofClient
                : byMethod.computeIfAbsent(
                        method.getName(), name -> bySpelling.getOrDefault(Operations.spell(name), ofClient));
    }

    boolean anyDerivesKeys() {
        return ofClient.derivesKeys() || bySpelling.values().stream().anyMatch(CallSettings::derivesKeys);
    }

    /** Whether Fault Tolerance repeats the call: for the client's own method, or for one that is running on this thread. */
    static boolean isRetriedAlready(@Nullable Method method) {
        return OuterRetry.isRunning()
                || (method != null
                        && Stream.of(
                                        method.getAnnotations(),
                                        method.getDeclaringClass().getAnnotations())
                                .flatMap(Stream::of)
                                .anyMatch(found ->
                                        found.annotationType().getName().equals(RETRY)));
    }
}
