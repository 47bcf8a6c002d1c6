package dev.curfew.internal.idempotent;

import dev.curfew.internal.config.IdempotencyConfig;
import dev.curfew.problem.Problem;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.OutputStream;

/** Takes an answer's bytes, up to the limit. */
final class AnswerBody extends OutputStream {
    private final Buffer bytes = Buffer.buffer();
    private final long limit;
    private boolean tooLarge;

    /** Writes a body. */
    interface Writer {
        void writeTo(OutputStream out) throws IOException;
    }

    private AnswerBody(long limit) {
        this.limit = limit;
    }

    static Buffer of(IdempotencyConfig settings, Writer writer) throws IOException {
        var body = new AnswerBody(settings.maxAnswerSize().asLongValue());
        try {
            writer.writeTo(body);
        } catch (IOException | RuntimeException failure) {
            if (!body.tooLarge) {
                throw failure;
            }
        }
        if (body.tooLarge) {
            throw new Problem(
                            500,
                            "answer-too-large",
                            "The answer is too large to be stored with its key, so the request was rolled back.")
                    .because("curfew.idempotency.max-answer-size is " + body.limit + " bytes");
        }
        return body.bytes;
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] more, int offset, int length) throws IOException {
        tooLarge |= bytes.length() + (long) length > limit;
        if (tooLarge) {
            throw new IOException("The answer is too large.");
        }
        bytes.appendBytes(more, offset, length);
    }
}
