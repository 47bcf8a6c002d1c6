package dev.curfew.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonInclude.Value;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.type.CollectionType;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.UUID;

/**
 * The first 128 bits of a SHA-256. These are stored, so whatever was stored must always match again.
 *
 * <p>A body is hashed as JSON with its members sorted and null ones left out, so a new optional member changes nothing.
 * The elements of a set are sorted. Members that are read but never written, as a password is, are added. The hash then
 * takes in the key's text, which is stored nowhere, so that a guess at them cannot be checked against the table.
 */
public final class Fingerprint {
    private static final int MOST_ORDERS = 5040;
    private static final int MOST_CHARACTERS = 2_000_000;

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(Fingerprint::sha256);

    private static final ObjectMapper CANONICAL = JsonMapper.builder()
            .findAndAddModules()
            .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(MapperFeature.SORT_CREATOR_PROPERTIES_FIRST)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .defaultPropertyInclusion(Value.construct(Include.NON_NULL, Include.ALWAYS))
            .addModule(new SimpleModule().setSerializerModifier(new BeanSerializerModifier() {
                @Override
                public List<BeanPropertyWriter> changeProperties(
                        SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> written) {
                    return HiddenMembers.add(CANONICAL, bean, written);
                }

                @Override
                public JsonSerializer<?> modifyCollectionSerializer(
                        SerializationConfig config,
                        CollectionType type,
                        BeanDescription bean,
                        JsonSerializer<?> stock) {
                    return type.isTypeOrSubTypeOf(Set.class) ? new SetWriter(stock) : stock;
                }
            }))
            .build();

    /** What one writing of a body is to do, and has met. */
    static final class Writing {
        /** Format 1 hid nothing, and wrote a set in the order that it happened to have. */
        final boolean formatOne;

        /** Picks one order for each set of enums, which changes from one JVM to the next. What is not used up remains. */
        int order;

        boolean metHidden;

        Writing(boolean formatOne, int order) {
            this.formatOne = formatOne;
            this.order = order;
        }

        static Writing of(SerializerProvider provider) {
            return (Writing) provider.getAttribute(Writing.class);
        }

        String json(Object value) {
            try {
                return CANONICAL.writer().withAttribute(Writing.class, this).writeValueAsString(value);
            } catch (JsonProcessingException e) {
                throw new IllegalArgumentException("The body cannot be written as JSON.", e);
            }
        }
    }

    private Fingerprint() {}

    static UUID ofRequest(String keyText, String target, Object body) {
        var writing = new Writing(false, 0);
        String json = writing.json(body);
        return writing.metHidden ? of(keyText, target, json) : of(target, json);
    }

    /** Whether format 1 could write the body in more than one way. */
    static boolean hasManyOrders(Object body) {
        var second = new Writing(true, 1);
        second.json(body);
        return second.order == 0;
    }

    /** Whether release 1.0.0 could have stored this fingerprint for the request. */
    static boolean matchesFormatOne(UUID stored, String target, Object body) {
        for (int order = 0, characters = 0; order < MOST_ORDERS && characters < MOST_CHARACTERS; order++) {
            var writing = new Writing(true, order);
            String json = writing.json(body);
            if (writing.order > 0 || of(target, json).equals(stored)) {
                return writing.order == 0;
            }
            characters += json.length();
        }
        return false;
    }

    /** No part holds a NUL, so no two lists of parts join to the same text. */
    public static UUID of(String... parts) {
        var hash = ByteBuffer.wrap(SHA_256.get().digest(String.join("\0", parts).getBytes(UTF_8)));
        return new UUID(hash.getLong(), hash.getLong());
    }

    /** The whole hash, as a part for {@link #of}. */
    public static String ofBytes(InputStream bytes) throws IOException {
        try (var hashed = new DigestInputStream(bytes, sha256())) {
            hashed.transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().formatHex(hashed.getMessageDigest().digest());
        }
    }

    public static String ofBytes(byte[] bytes) {
        return HexFormat.of().formatHex(SHA_256.get().digest(bytes));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Has Jackson's own serializer write the elements, in our order. */
    private static final class SetWriter extends JsonSerializer<Set<?>> implements ContextualSerializer {
        private final JsonSerializer<Object> stock;

        @SuppressWarnings("unchecked") // It is only ever given a set of the elements that it was made for.
        SetWriter(JsonSerializer<?> stock) {
            this.stock = (JsonSerializer<Object>) stock;
        }

        @Override
        public JsonSerializer<?> createContextual(SerializerProvider provider, BeanProperty member)
                throws JsonMappingException {
            return new SetWriter(provider.handlePrimaryContextualization(stock, member));
        }

        @Override
        public boolean isEmpty(SerializerProvider provider, Set<?> set) {
            return set.isEmpty();
        }

        @Override
        public void serialize(Set<?> set, JsonGenerator out, SerializerProvider provider) throws IOException {
            stock.serialize(ordered(set, Writing.of(provider)), out, provider);
        }

        @Override
        public void serializeWithType(Set<?> set, JsonGenerator out, SerializerProvider provider, TypeSerializer types)
                throws IOException {
            stock.serializeWithType(ordered(set, Writing.of(provider)), out, provider, types);
        }

        private static Set<?> ordered(Set<?> set, Writing writing) {
            if (set instanceof EnumSet
                    || set instanceof SortedSet
                    || (writing.formatOne && !set.stream().allMatch(Enum.class::isInstance))) {
                return set;
            }
            Set<Object> ordered = new LinkedHashSet<>();
            if (writing.formatOne) {
                for (var left = new ArrayList<>(set); !left.isEmpty(); writing.order /= left.size() + 1) {
                    ordered.add(left.remove(writing.order % left.size()));
                }
            } else {
                set.stream()
                        .map(element -> new SimpleEntry<String, Object>(writing.json(element), element))
                        .sorted(Map.Entry.comparingByKey())
                        .forEach(entry -> ordered.add(entry.getValue()));
            }
            return ordered;
        }
    }
}
