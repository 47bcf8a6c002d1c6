package dev.curfew.it;

import dev.curfew.testing.Balancer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.Driver;

/** What the tests run against: a database behind a proxy, and faulty peers. */
@QuarkusTestResource(Rig.Lifecycle.class)
public final class Rig {
    static {
        Driver.isRegistered(); // Loads the driver here: JDBC found the one in another class loader.
    }

    public static final int POOL = 10;
    public static final TestDatabase DB = Postgres.sharedDatabase();
    public static final TcpProxy NETWORK = new TcpProxy(DB);
    public static final HttpProxy PEER = new HttpProxy(0);
    public static final Balancer PODS = new Balancer();
    public static final int RAW_PEER_PORT = Scratch.port();
    public static final Http CALLER = Http.at(Scratch.port()).as(Tokens.TRUSTED.of("customer"));

    private Rig() {}

    /** Apart from the fields above, because Quarkus loads it in more class loaders than it runs it in. */
    public static final class Lifecycle implements QuarkusTestResourceLifecycleManager {
        @Override
        public Map<String, String> start() {
            Map<String, String> settings = new HashMap<>(Map.of(
                    "quarkus.http.test-port", Integer.toString(CALLER.port()),
                    "quarkus.datasource.reactive.url",
                            DB.through(NETWORK.port()).url(),
                    "quarkus.datasource.username", DB.user(),
                    "quarkus.datasource.password", DB.password(),
                    "quarkus.datasource.reactive.max-size", Integer.toString(POOL),
                    "mp.jwt.verify.publickey", Tokens.TRUSTED.pem(),
                    "mp.jwt.verify.issuer", Tokens.ISSUER));
            for (String name :
                    List.of("peer", "narrow", "once", "fragile", "raw", "hasty", "hedged", "tuned", "shop_payments")) {
                settings.put("curfew.downstream." + name + ".url", PEER.url());
                settings.put("curfew.downstream." + name + ".attempt-timeout", "100s");
                settings.put("curfew.downstream." + name + ".connect-timeout", "100s");
            }
            settings.put("curfew.downstream.hasty.attempt-timeout", "400ms");
            settings.put("curfew.downstream.pods.url", PODS.url());
            settings.put("curfew.downstream.raw.url", "http://127.0.0.1:" + RAW_PEER_PORT);
            DB.execute("CREATE TABLE IF NOT EXISTS probes (id text PRIMARY KEY)");
            return settings;
        }

        @Override
        public void stop() {
            PEER.close();
            PODS.close();
            NETWORK.close();
        }
    }

    /** How many of the probe's statements are sleeping in Postgres. */
    public static int sleeping() {
        return DB.backends("wait_event = 'PgSleep'").size();
    }

    public static boolean hasRow(String id) {
        return DB.number("SELECT count(*) FROM probes WHERE id = ?", id) > 0;
    }
}
