package dev.curfew.deployment;

import dev.curfew.internal.config.MissingHook;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.Index;
import org.jboss.jandex.MethodInfo;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Checks our classes against the application's versions of the libraries, whose internals they use. The JVM would notice
 * a missing method only when a stop first needs it, and an override that overrides nothing never.
 */
final class Linkage {
    private final List<String> packages;
    private final Map<String, Optional<ClassInfo>> classes = new HashMap<>();

    /** @param packages the prefixes of the libraries that the application has */
    Linkage(List<String> packages) {
        this.packages = packages;
    }

    /** The name must be a whole constant of the class, as its tag and length show: "codec" is in Netty's packages too. */
    static void requireText(String type, String text) {
        String constant = "\1\0" + (char) text.length() + text;
        if (!new String(read(type).orElseThrow(() -> new MissingHook(type)), StandardCharsets.ISO_8859_1)
                .contains(constant)) {
            throw new MissingHook("name \"" + text + "\" in " + type);
        }
    }

    void check(String ours) {
        check(read(ours).orElseThrow());
    }

    void check(byte[] ours) {
        ClassInfo own = parse(ours);
        List<String> checked = parentsOf(own).filter(this::isChecked).toList();
        checked.stream().filter(type -> find(type).isEmpty()).forEach(type -> {
            throw new MissingHook(type);
        });
        // An interface's default method would take over in silence. An abstract class has public methods of its own.
        if (isChecked(String.valueOf(own.superName())) || (!checked.isEmpty() && !own.isAbstract())) {
            own.methods().stream().filter(Linkage::isOpen).forEach(method -> requireOverride(method, checked));
        }
        new ClassReader(ours)
                .accept(
                        new ClassVisitor(Opcodes.ASM9) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String name, String descriptor, String signature, String[] thrown) {
                                return new References();
                            }
                        },
                        ClassReader.SKIP_DEBUG);
    }

    private static boolean isOpen(MethodInfo method) {
        return (method.flags() & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0
                && (method.flags() & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == 0
                && !method.isConstructor();
    }

    /** Where generics change the types, it is the method's bridge that overrides. */
    private void requireOverride(MethodInfo ours, List<String> parents) {
        Set<List<String>> forms = ours.declaringClass().methods().stream()
                .filter(form ->
                        form.equals(ours) || (form.isSynthetic() && form.name().equals(ours.name())))
                .map(Linkage::parametersOf)
                .collect(Collectors.toSet());
        if (parentsOf(ours.declaringClass())
                .flatMap(this::withSupertypes)
                .flatMap(type -> type.methods().stream())
                .noneMatch(method -> method.name().equals(ours.name()) && forms.contains(parametersOf(method)))) {
            throw new MissingHook(String.join(" or ", parents) + "." + ours.name() + " to override");
        }
    }

    private static List<String> parametersOf(MethodInfo method) {
        return method.descriptorParameterTypes().stream()
                .map(each -> each.name().toString())
                .toList();
    }

    private static Stream<String> parentsOf(ClassInfo type) {
        return Stream.concat(Stream.ofNullable(type.superName()), type.interfaceNames().stream())
                .map(DotName::toString);
    }

    private final class References extends MethodVisitor {
        References() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            List<String> parameters = Stream.of(Type.getArgumentTypes(descriptor))
                    .map(Linkage::nameOf)
                    .toList();
            String result = nameOf(Type.getReturnType(descriptor));
            require(
                    owner,
                    "." + name + descriptor,
                    type -> type.methods().stream()
                            .anyMatch(method -> method.name().equals(name)
                                    && method.returnType().name().toString().equals(result)
                                    && parametersOf(method).equals(parameters)));
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            require(owner, "." + name, type -> type.field(name) != null);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            require(type, "", found -> true);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle method && method.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
                    visitMethodInsn(0, method.getOwner(), method.getName(), method.getDesc(), false);
                }
            }
        }
    }

    private void require(String owner, String member, Predicate<ClassInfo> has) {
        String type = dotted(owner);
        if (isChecked(type) && withSupertypes(type).noneMatch(has)) {
            throw new MissingHook(type + member);
        }
    }

    private boolean isChecked(String type) {
        return packages.stream().anyMatch(type::startsWith);
    }

    private Stream<ClassInfo> withSupertypes(String name) {
        return find(name).stream()
                .flatMap(type -> Stream.concat(Stream.of(type), parentsOf(type).flatMap(this::withSupertypes)));
    }

    private Optional<ClassInfo> find(String name) {
        return classes.computeIfAbsent(name, first -> read(name).map(Linkage::parse));
    }

    private static ClassInfo parse(byte[] bytes) {
        try {
            return Index.singleClass(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<byte[]> read(String type) {
        try (InputStream in =
                Thread.currentThread().getContextClassLoader().getResourceAsStream(type.replace('.', '/') + ".class")) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As Jandex writes it. */
    private static String nameOf(Type type) {
        return type.getSort() == Type.ARRAY ? dotted(type.getDescriptor()) : type.getClassName();
    }

    private static String dotted(String name) {
        return name.replace('/', '.');
    }
}
