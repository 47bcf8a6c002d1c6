package dev.curfew.policy;

import dev.curfew.testing.Http;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Tokens;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.Map;

/** What the policy's tests run against: a few endpoints, and limits too long to matter. */
public final class Rig {
    public static final Http CALLER = Http.at(Scratch.port()).as(Tokens.TRUSTED.of("customer"));

    private Rig() {}

    /** Apart from the field above, because Quarkus loads it in more class loaders than it runs it in. */
    public static final class Lifecycle implements QuarkusTestResourceLifecycleManager {
        @Override
        public Map<String, String> start() {
            return Map.of(
                    "quarkus.http.test-port", Integer.toString(CALLER.port()),
                    "mp.jwt.verify.publickey.location",
                            Tokens.TRUSTED.publicKeyFile().toString(),
                    "mp.jwt.verify.issuer", Tokens.ISSUER);
        }

        @Override
        public void stop() {}
    }
}
