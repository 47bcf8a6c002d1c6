package dev.curfew.deployment;

import dev.curfew.internal.config.MissingHook;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Changes a class of a library that offers no hook of its own. If the place is not there, the build fails. */
final class Hook {
    private Hook() {}

    /** Puts code at the start of a method, whose descriptor must begin with the given parameters. */
    static BytecodeTransformerBuildItem atStart(
            String type, String method, String parameters, Consumer<MethodVisitor> code) {
        return inMethod(type, method, parameters, body -> new MethodVisitor(Opcodes.ASM9, body) {
            @Override
            public void visitCode() {
                super.visitCode();
                code.accept(body);
            }
        });
    }

    /** Puts code before each return of an object, which is then on the stack. */
    static BytecodeTransformerBuildItem atReturn(
            String type, String method, String parameters, Consumer<MethodVisitor> code) {
        return inMethod(type, method, parameters, body -> new MethodVisitor(Opcodes.ASM9, body) {
            @Override
            public void visitInsn(int opcode) {
                if (opcode == Opcodes.ARETURN) {
                    code.accept(body);
                }
                super.visitInsn(opcode);
            }
        });
    }

    private static BytecodeTransformerBuildItem inMethod(
            String type, String method, String parameters, UnaryOperator<MethodVisitor> change) {
        return edit(type, next -> new Edit(next, type + "." + method + parameters) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor body = super.visitMethod(access, name, descriptor, signature, thrown);
                boolean hit = name.equals(method) && descriptor.startsWith(parameters);
                found |= hit;
                return hit ? change.apply(body) : body;
            }
        });
    }

    /** For a class or annotation that a build step looks for by its name. */
    static void requireClass(String type) {
        if (!QuarkusClassLoader.isClassPresentAtRuntime(type)) {
            throw new MissingHook(type);
        }
    }

    /** Puts other code in place of each call of a method that has this name and descriptor, of which there must be one. */
    static BytecodeTransformerBuildItem insteadOfCalls(String type, String call, Consumer<MethodVisitor> code) {
        return edit(type, next -> new CallEdit(next, type + ", calling " + call, onAnyOwner(call), false, code));
    }

    /** The same, for a class that may have none. */
    static BytecodeTransformerBuildItem insteadOfAnyCalls(String type, String call, Consumer<MethodVisitor> code) {
        return editAnyCalls(type, onAnyOwner(call), false, code);
    }

    /** Puts code after each call that matches, given as {@code owner.name(parameters)result}. The class may have none. */
    static BytecodeTransformerBuildItem afterAnyCalls(String type, Pattern calls, Consumer<MethodVisitor> code) {
        return editAnyCalls(type, calls, true, code);
    }

    private static BytecodeTransformerBuildItem editAnyCalls(
            String type, Pattern calls, boolean keepsCall, Consumer<MethodVisitor> code) {
        return new BytecodeTransformerBuildItem(type, (name, next) -> {
            var edit = new CallEdit(next, type, calls, keepsCall, code);
            edit.found = true;
            return edit;
        });
    }

    private static Pattern onAnyOwner(String call) {
        return Pattern.compile(".*\\." + Pattern.quote(call));
    }

    /** Lets a final field be set again. */
    static BytecodeTransformerBuildItem unfinal(String type, String field) {
        return edit(type, next -> new Edit(next, type + "." + field) {
            @Override
            public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
                found |= name.equals(field);
                return super.visitField(
                        name.equals(field) ? access & ~Opcodes.ACC_FINAL : access, name, descriptor, signature, value);
            }
        });
    }

    /** Calls a static method of the runtime's, which is named as text, since it may need a library that is not there. */
    static void call(MethodVisitor code, String type, String method, String descriptor) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, "dev/curfew/internal/" + type, method, descriptor, false);
    }

    private static BytecodeTransformerBuildItem edit(String type, Function<ClassVisitor, Edit> edit) {
        requireClass(type);
        return new BytecodeTransformerBuildItem(type, (name, next) -> edit.apply(next));
    }

    private static class Edit extends ClassVisitor {
        private final String place;
        boolean found;

        Edit(ClassVisitor next, String place) {
            super(Opcodes.ASM9, next);
            this.place = place;
        }

        @Override
        public void visitEnd() {
            if (!found) {
                throw new MissingHook(place);
            }
            super.visitEnd();
        }
    }

    private static final class CallEdit extends Edit {
        private final Pattern calls;
        private final boolean keepsCall;
        private final Consumer<MethodVisitor> code;

        CallEdit(ClassVisitor next, String place, Pattern calls, boolean keepsCall, Consumer<MethodVisitor> code) {
            super(next, place);
            this.calls = calls;
            this.keepsCall = keepsCall;
            this.code = code;
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor body = super.visitMethod(access, name, descriptor, signature, thrown);
            return new MethodVisitor(Opcodes.ASM9, body) {
                @Override
                public void visitMethodInsn(
                        int opcode, String owner, String called, String types, boolean isInterface) {
                    boolean hit = opcode != Opcodes.INVOKESPECIAL
                            && calls.matcher(owner + "." + called + types).matches();
                    if (!hit || keepsCall) {
                        super.visitMethodInsn(opcode, owner, called, types, isInterface);
                    }
                    if (hit) {
                        found = true;
                        code.accept(body);
                    }
                }
            };
        }
    }
}
