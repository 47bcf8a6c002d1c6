package dev.curfew.samples.grpc;

import dev.curfew.samples.grpc.generated.Nap;
import dev.curfew.samples.grpc.generated.Timeout;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;

/** Has a base class of its own between it and the one that grpc-java generates. */
@GrpcService
public class PlainService extends PlainBase {
    @Override
    public void sleep(Nap nap, StreamObserver<Timeout> answer) {
        naps.take(nap)
                .subscribe()
                .with(
                        timeout -> {
                            answer.onNext(timeout);
                            answer.onCompleted();
                        },
                        answer::onError);
    }
}
