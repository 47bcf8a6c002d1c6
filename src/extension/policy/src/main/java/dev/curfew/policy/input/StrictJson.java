package dev.curfew.policy.input;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.LogicalType;
import dev.curfew.internal.text.Text;
import dev.curfew.problem.Problem;
import io.quarkus.jackson.ObjectMapperCustomizer;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes Jackson coerce nothing and drop nothing, and puts its complaints into words for the caller. */
@Singleton
public final class StrictJson implements ObjectMapperCustomizer {
    private static final String NOT_TEXT = "must not contain NUL or a lone surrogate";
    private static final Set<Class<?>> WHOLE = Set.of(int.class, long.class, Integer.class, Long.class);

    @Override
    public void customize(ObjectMapper mapper) {
        mapper.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .registerModule(new SimpleModule("text")
                        .addDeserializer(String.class, new StorableText())
                        .setDeserializerModifier(new BeanDeserializerModifier() {
                            @Override
                            public JsonDeserializer<?> modifyDeserializer(
                                    DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> stock) {
                                return WHOLE.contains(bean.getBeanClass()) ? new WholeNumber(stock) : stock;
                            }
                        }));
        for (LogicalType type :
                List.of(LogicalType.Integer, LogicalType.Float, LogicalType.Boolean, LogicalType.Textual)) {
            for (CoercionInputShape shape : CoercionInputShape.values()) {
                if (type != LogicalType.Float || shape != CoercionInputShape.Integer) {
                    mapper.coercionConfigFor(type).setCoercion(shape, CoercionAction.Fail);
                }
            }
            mapper.coercionConfigFor(type).setAcceptBlankAsEmpty(false);
        }
        mapper.getFactory()
                .setStreamReadConstraints(
                        StreamReadConstraints.builder().maxNestingDepth(64).build());
    }

    /** Jackson's own messages name Java classes and quote the body. */
    public static Problem explain(JacksonException failure) {
        String path = failure instanceof JsonMappingException mapping
                ? mapping.getPath().stream()
                        .map(step ->
                                step.getFieldName() == null ? String.valueOf(step.getIndex()) : step.getFieldName())
                        .collect(Collectors.joining("."))
                : "";
        String subject = path.isEmpty() ? "The body" : path;
        JacksonException root = failure.getCause() instanceof JacksonException cause ? cause : failure;
        String message = String.valueOf(root.getOriginalMessage());
        String detail;
        if (message.startsWith("Duplicate field ")) {
            detail = "The member " + message.substring("Duplicate field ".length()) + " is repeated";
        } else if (root instanceof UnrecognizedPropertyException) {
            detail = subject + " is not a known member";
        } else if (root instanceof InputCoercionException) {
            detail = subject + " is out of range";
        } else if (root instanceof StreamConstraintsException) {
            detail = subject + " is nested too deeply, or holds too long a number or name";
        } else if (root instanceof MismatchedInputException mismatch && !message.startsWith("Trailing token")) {
            detail = subject + " " + (message.equals(NOT_TEXT) ? NOT_TEXT : "must be " + expected(mismatch));
        } else {
            var at = root.getLocation();
            detail = "The body is not valid JSON in UTF-8"
                    + (at == null ? "" : ": see line " + at.getLineNr() + ", column " + at.getColumnNr());
        }
        return Problem.invalid(detail + ".");
    }

    private static String expected(MismatchedInputException mismatch) {
        Class<?> type = mismatch.getTargetType();
        if (type == null) {
            return "of another type";
        }
        if (WHOLE.contains(type)) {
            return "a whole number";
        }
        return type == String.class ? "a string" : type.isRecord() ? "a JSON object" : "of another type or form";
    }

    /** Many encoders write every number with a fraction or an exponent. Its value is what counts. */
    private static final class WholeNumber extends DelegatingDeserializer {
        WholeNumber(JsonDeserializer<?> stock) {
            super(stock);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> stock) {
            return new WholeNumber(stock);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                return super.deserialize(parser, context);
            }
            try {
                BigDecimal number = parser.getDecimalValue();
                return handledType() == int.class || handledType() == Integer.class
                        ? (Object) number.intValueExact()
                        : (Object) number.longValueExact();
            } catch (ArithmeticException | NumberFormatException notWhole) {
                throw MismatchedInputException.from(parser, handledType(), "not whole");
            }
        }
    }

    private static final class StorableText extends StdScalarDeserializer<String> {
        StorableText() {
            super(String.class);
        }

        @Override
        public LogicalType logicalType() {
            return LogicalType.Textual;
        }

        @Override
        public String deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            String text = StringDeserializer.instance.deserialize(parser, context);
            if (!Text.isStorable(text)) {
                throw MismatchedInputException.from(parser, String.class, NOT_TEXT);
            }
            return text;
        }
    }
}
