package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.PlainGrpc;
import jakarta.inject.Inject;

public abstract class PlainBase extends PlainGrpc.PlainImplBase {
    @Inject
    Naps naps;
}
