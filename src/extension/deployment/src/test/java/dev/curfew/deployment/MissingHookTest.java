package dev.curfew.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curfew.internal.config.MissingHook;
import dev.curfew.internal.http.MethodHooks;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of hook, aimed at a place that is not there. */
class MissingHookTest {
    private static final String TYPE = "io.netty.channel.ChannelInboundHandlerAdapter";

    static final class Handler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext netty) {
            netty.flush();
            Supplier<?> later = netty::pipeline;
            netty.write(later.get());
        }
    }

    private static byte[] bytesOf(Class<?> type) throws IOException {
        try (var in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }

    @ParameterizedTest
    @CsvSource({"flush, flusk", "pipeline, pipelone", "channelActive, channelActove", "HandlerAdapter, HandlerAdopter"})
    void aLibrarysMemberThatWeCallOrOverrideMustExist(String name, String renamed) throws IOException {
        var linkage = new Linkage(List.of("io.netty."));
        byte[] ours = bytesOf(Handler.class);
        linkage.check(ours);
        byte[] broken = new String(ours, StandardCharsets.ISO_8859_1)
                .replace(name, renamed)
                .getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> linkage.check(broken))
                .isInstanceOf(MissingHook.class)
                .hasMessageContainingAll("Curfew", renamed);
    }

    @ParameterizedTest
    @CsvSource({"handlers, handlerz", "ServerResourceMethod, ServerResourceMethoz"})
    void soMustADefaultMethodThatWeOverride(String name, String renamed) throws IOException {
        var linkage = new Linkage(List.of(HandlerChainCustomizer.class.getName()));
        byte[] ours = bytesOf(MethodHooks.class);
        linkage.check(ours);
        byte[] broken = new String(ours, StandardCharsets.ISO_8859_1)
                .replace(name, renamed)
                .getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> linkage.check(broken)).hasMessageContainingAll("Curfew", "Customizer.handler");
    }

    @Test
    void soMustANameThatWeLookFor() {
        Linkage.requireText(TYPE, "channelActive");
        assertThatThrownBy(() -> Linkage.requireText(TYPE, "channel")).hasMessageContaining("Curfew");
        assertThatThrownBy(() -> Linkage.requireText(TYPE, "codec")).hasMessageContainingAll("Curfew", "codec");
    }

    @Test
    void aWrapperMustTakeOverEveryFormOfAMethod() {
        abstract class Partial implements Appendable {
            @Override
            public Appendable append(char letter) {
                return this;
            }
        }
        assertThatThrownBy(() -> JdbcProcessor.requireFit(Partial.class, Appendable.class))
                .hasMessageContainingAll("Curfew", "Appendable.append");
    }

    @ParameterizedTest
    @CsvSource({
        "3.33.0, true",
        "3.33.2.1, true",
        "3.40.0.CR1, true",
        "4.0.0, true",
        "999-SNAPSHOT, true",
        "3.27.2, false",
        "3.9.5, false"
    })
    void anOlderQuarkusIsToldWhatItNeeds(String version, boolean fits) {
        Throwable refusal = catchThrowable(() -> CompatibilityProcessor.requireVersion(version));
        assertThat(refusal == null ? null : refusal.getMessage())
                .isEqualTo(
                        fits
                                ? null
                                : "Curfew needs Quarkus 3.33 or newer, and this is " + version
                                        + ". Update Quarkus, or remove quarkus-curfew.");
    }
}
