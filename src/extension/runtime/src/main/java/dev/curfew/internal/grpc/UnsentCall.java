package dev.curfew.internal.grpc;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** A call for which there is no time. It fails as any other does, so that a future or an observer gets the status. */
final class UnsentCall<Q, A> extends ClientCall<Q, A> {
    private final Status status;

    UnsentCall(Status status) {
        this.status = status;
    }

    @Override
    public void start(Listener<A> listener, Metadata headers) {
        listener.onClose(status, new Metadata());
    }

    @Override
    public void request(int messages) {}

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {}

    @Override
    public void halfClose() {}

    @Override
    public void sendMessage(Q message) {}
}
