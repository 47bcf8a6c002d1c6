package dev.curfew.policy.database;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.vertx.core.Vertx;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.pgclient.PgConnectOptions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.WrappedFactory;

/** Gives the JDBC driver the certificates of the reactive client. The driver makes it by name, hence the static. */
public final class MigrationTls extends WrappedFactory {
    private static volatile @Nullable SSLContext context;

    public MigrationTls() {
        factory = Objects.requireNonNull(context).getSocketFactory();
    }

    static TrustOptions trustOfTheJvm() {
        try {
            var trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trusted.init((KeyStore) null);
            return TrustOptions.wrap(trusted);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static void follow(Vertx vertx, PgConnectOptions options) throws Exception {
        KeyCertOptions key = options.getKeyCertOptions();
        TrustOptions trust = options.getTrustOptions();
        TrustManagerFactory trusted = trust == null ? null : trust.getTrustManagerFactory(vertx);
        if (options.isTrustAll()) {
            trusted = InsecureTrustManagerFactory.INSTANCE;
        }
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(
                key == null ? null : key.getKeyManagerFactory(vertx).getKeyManagers(),
                trusted == null ? null : trusted.getTrustManagers(),
                null);
        context = tls;
    }
}
