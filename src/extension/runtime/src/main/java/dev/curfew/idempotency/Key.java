package dev.curfew.idempotency;

import dev.curfew.internal.keys.RequestKey;
import dev.curfew.internal.text.Headers;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A caller's key for one operation, with the request that came with it. Only hashes of the two are stored. */
public interface Key {
    String HEADER = Headers.KEY;

    /** The key of the current request. The caller gets a 400 if the header is missing or malformed. */
    static Key of(@Nullable String header, Object body) {
        return RequestKey.of(header, body);
    }

    /** Of the caller, the operation and the key's text. */
    UUID id();

    /** Of the path, the query and the body. */
    UUID fingerprint();
}
