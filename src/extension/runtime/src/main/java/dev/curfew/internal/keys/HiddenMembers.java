package dev.curfew.internal.keys;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.VirtualBeanPropertyWriter;
import com.fasterxml.jackson.databind.util.SimpleBeanPropertyDefinition;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes, for a fingerprint, a member that a request can set but that Jackson would never write. */
final class HiddenMembers extends VirtualBeanPropertyWriter {
    private final Field field;

    private HiddenMembers(ObjectMapper mapper, BeanDescription bean, String name, AnnotatedField field) {
        super(
                SimpleBeanPropertyDefinition.construct(
                        mapper.getSerializationConfig(),
                        field,
                        PropertyName.construct(name),
                        null,
                        JsonInclude.Include.NON_NULL),
                bean.getClassAnnotations(),
                field.getType());
        this.field = field.getAnnotated();
    }

    /** A member that is both read and written is left as it is, unless a list of ignored names is about to remove it. */
    static List<BeanPropertyWriter> add(ObjectMapper mapper, BeanDescription bean, List<BeanPropertyWriter> written) {
        var all = new ArrayList<>(written);
        var ignored =
                mapper.getSerializationConfig().getDefaultPropertyIgnorals(bean.getBeanClass(), bean.getClassInfo());
        Set<String> shown = written.stream()
                .map(BeanPropertyWriter::getName)
                .filter(name -> ignored == null
                        || !ignored.findIgnoredForSerialization().contains(name))
                .collect(Collectors.toSet());
        for (var read :
                mapper.getDeserializationConfig().introspect(bean.getType()).findProperties()) {
            for (AnnotatedField field : bean.getClassInfo().fields()) {
                if (field.getName().equals(read.getInternalName())
                        && read.couldDeserialize()
                        && !shown.contains(read.getName())
                        && field.getAnnotated().trySetAccessible()) {
                    all.add(new HiddenMembers(mapper, bean, "hidden " + read.getName(), field));
                }
            }
        }
        return all;
    }

    @Override
    protected @Nullable Object value(Object bean, JsonGenerator out, SerializerProvider provider)
            throws IllegalAccessException {
        Fingerprint.Writing writing = Fingerprint.Writing.of(provider);
        writing.metHidden = true;
        return writing.formatOne ? null : field.get(bean);
    }

    @Override
    public VirtualBeanPropertyWriter withConfig(
            MapperConfig<?> config, AnnotatedClass owner, BeanPropertyDefinition member, JavaType type) {
        return this;
    }
}
