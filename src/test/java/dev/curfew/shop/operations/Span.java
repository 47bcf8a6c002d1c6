package dev.curfew.shop.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A span as a collector receives it. The numbers are those of the fields in OTLP's {@code trace.proto}. */
record Span(
        String service,
        String traceId,
        String id,
        String parentId,
        String name,
        long budgetMs,
        boolean failed,
        Map<String, String> attributes) {
    static List<Span> decode(byte[] exportRequest) {
        var spans = new ArrayList<Span>();
        for (Message resource : new Message(exportRequest).all(1)) {
            String service =
                    resource.first(1).attribute(1, "service.name").first(1).text();
            for (Message scope : resource.all(2)) {
                for (Message span : scope.all(2)) {
                    spans.add(new Span(
                            service,
                            span.first(1).hex(),
                            span.first(2).hex(),
                            span.first(4).hex(),
                            span.first(5).text(),
                            span.attribute(9, "curfew.budget_ms").first(3).number(),
                            span.first(15).first(3).number() == 2,
                            span.all(9).stream()
                                    .collect(Collectors.toMap(
                                            pair -> pair.first(1).text(),
                                            pair -> pair.first(2).first(1).text()))));
                }
            }
        }
        return spans;
    }

    /** As much of the protobuf wire format as that takes. */
    private static final class Message {
        private final byte[] bytes;

        Message(byte[] bytes) {
            this.bytes = bytes;
        }

        List<Message> all(int field) {
            Map<Long, List<Message>> fields = new HashMap<>();
            for (var in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
                long tag = varint(in);
                var value = new byte[length(tag, in)];
                in.get(value);
                fields.computeIfAbsent(tag >> 3, number -> new ArrayList<>()).add(new Message(value));
            }
            return fields.getOrDefault((long) field, List.of());
        }

        Message first(int field) {
            return all(field).stream().findFirst().orElse(new Message(new byte[0]));
        }

        Message attribute(int field, String key) {
            return all(field).stream()
                    .filter(pair -> pair.first(1).text().equals(key))
                    .findFirst()
                    .orElse(new Message(new byte[0]))
                    .first(2);
        }

        String text() {
            return new String(bytes, UTF_8);
        }

        String hex() {
            return HexFormat.of().formatHex(bytes);
        }

        long number() {
            return bytes.length == 0 ? 0 : varint(ByteBuffer.wrap(bytes));
        }

        private static int length(long tag, ByteBuffer in) {
            return switch ((int) tag & 7) {
                case 0 -> {
                    ByteBuffer ahead = in.slice();
                    varint(ahead);
                    yield ahead.position();
                }
                case 1 -> 8;
                case 2 -> (int) varint(in);
                default -> 4;
            };
        }

        private static long varint(ByteBuffer in) {
            byte next = in.get();
            return next >= 0 ? next : (next & 0x7f) | (varint(in) << 7);
        }
    }
}
