package dev.curfew.deployment;

import static io.quarkus.gizmo.MethodDescriptor.ofConstructor;
import static io.quarkus.gizmo.MethodDescriptor.ofMethod;

import dev.curfew.internal.config.MissingHook;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.GeneratedClassGizmoAdaptor;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.GeneratedClassBuildItem;
import io.quarkus.gizmo.ClassCreator;
import io.quarkus.gizmo.ClassOutput;
import io.quarkus.gizmo.FieldDescriptor;
import io.quarkus.gizmo.MethodCreator;
import io.quarkus.gizmo.ResultHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/**
 * Hooks into Agroal and the PostgreSQL driver, and completes our wrappers for them. Their interfaces have dozens of
 * methods, of which a handful matter, and reflective proxies would cost every call.
 */
class JdbcProcessor {
    private static final String DRIVER = "org.postgresql.jdbc.PgConnection";

    private static final String JDBC = "dev.curfew.internal.jdbc.";

    @BuildStep
    void wrappers(
            Capabilities capabilities,
            BuildProducer<GeneratedClassBuildItem> classes,
            BuildProducer<BytecodeTransformerBuildItem> hooks)
            throws ReflectiveOperationException {
        if (Integration.AGROAL.isIn(capabilities)) {
            String source = "Lio/agroal/api/AgroalDataSource;";
            hooks.produce(Hook.atReturn(
                    "io.quarkus.agroal.runtime.DataSources", "createDataSource", "(Ljava/lang/String;", code -> {
                        code.visitVarInsn(Opcodes.ALOAD, 1);
                        Hook.call(code, "jdbc/DataSourceHook", "wrap", "(" + source + "Ljava/lang/String;)" + source);
                    }));
        }
        if (!hasPostgres(capabilities)) {
            return;
        }
        var output = new GeneratedClassGizmoAdaptor(classes, true);
        for (String wrapper : List.of("DataSourceWrapper", "DataSourceWrapper$Metrics", "QueryExecutorWrapper")) {
            complete(output, Class.forName(JDBC + wrapper)); // By name, as they need those libraries.
        }
        hooks.produce(Hook.unfinal(DRIVER, "queryExecutor"));
        Class.forName(JDBC + "Preamble"); // It looks up the driver's method that it calls.
        String results = "Lorg/postgresql/core/ResultHandler;";
        hooks.produce(
                Hook.atReturn("org.postgresql.core.v3.QueryExecutorImpl", "sendQueryPreamble", "(" + results, code -> {
                    code.visitVarInsn(Opcodes.ALOAD, 1);
                    code.visitVarInsn(Opcodes.ALOAD, 0);
                    Hook.call(
                            code,
                            "jdbc/Preamble",
                            "send",
                            "(" + results + results + "Lorg/postgresql/core/QueryExecutor;)" + results);
                }));
        Class.forName(JDBC + "AgroalHook"); // It looks up a field of the driver's.
        String handler = "io.agroal.pool.ConnectionHandler";
        hooks.produce(Hook.atStart(handler, "transactionEnd", "()V", code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            Hook.call(code, "jdbc/AgroalHook", "beforeReturn", "(Lio/agroal/pool/ConnectionHandler;)V");
        }));
        hooks.produce(Hook.insteadOfCalls(
                handler,
                "returnConnectionHandler(Lio/agroal/pool/ConnectionHandler;)V",
                code -> Hook.call(
                        code,
                        "jdbc/AgroalHook",
                        "returnTo",
                        "(Lio/agroal/pool/Pool;Lio/agroal/pool/ConnectionHandler;)V")));
    }

    static boolean hasPostgres(Capabilities capabilities) {
        return Integration.AGROAL.isIn(capabilities)
                && QuarkusClassLoader.isClassPresentAtRuntime("org.postgresql.Driver");
    }

    /** Whatever the wrapper takes over must be in the interface, and in no other form, which would lead around it. */
    static void requireFit(Class<?> base, Class<?> face) {
        for (Method own : base.getDeclaredMethods()) {
            if (Modifier.isPublic(own.getModifiers()) && !own.isSynthetic()) {
                List<Method> forms = Stream.of(face.getMethods())
                        .filter(method -> method.getName().equals(own.getName()))
                        .toList();
                if (forms.isEmpty() || !forms.stream().allMatch(method -> declares(base, method))) {
                    throw new MissingHook(
                            face.getName() + "." + own.getName() + " in just the forms that Curfew knows");
                }
            }
        }
    }

    private static String nameOf(Class<?> base) {
        return JDBC + "generated." + base.getSimpleName();
    }

    /** An abstract method of the base makes another wrapper. Each of its interface that it lacks goes to its field {@code stock}. */
    private static void complete(ClassOutput output, Class<?> base) throws ReflectiveOperationException {
        Class<?> face = base.getInterfaces()[0];
        requireFit(base, face);
        try (var made = new ClassCreator(output, nameOf(base), null, base.getName())) {
            Constructor<?> inherited = base.getDeclaredConstructors()[0];
            MethodCreator constructor = made.getConstructorCreator(inherited.getParameterTypes());
            constructor.invokeSpecialMethod(
                    ofConstructor(base, inherited.getParameterTypes()), constructor.getThis(), arguments(constructor));
            constructor.returnVoid();

            for (Method own : base.getDeclaredMethods()) {
                if (Modifier.isAbstract(own.getModifiers())) {
                    MethodCreator wrapper = made.getMethodCreator(ofMethod(own));
                    wrapper.returnValue(wrapper.newInstance(
                            ofConstructor(nameOf(own.getReturnType()), (Object[]) own.getParameterTypes()),
                            arguments(wrapper)));
                }
            }
            FieldDescriptor stock = FieldDescriptor.of(nameOf(base), "stock", face);
            Stream.concat(Stream.of(face.getMethods()), Stream.of(Object.class.getMethod("toString")))
                    .filter(method -> !Modifier.isStatic(method.getModifiers()) && !declares(base, method))
                    .forEach(method -> passOn(made.getMethodCreator(ofMethod(method)), stock, method));
        }
    }

    private static boolean declares(Class<?> base, Method method) {
        return Stream.of(base.getDeclaredMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && List.of(own.getParameterTypes()).equals(List.of(method.getParameterTypes())));
    }

    private static void passOn(MethodCreator wrapper, FieldDescriptor field, Method method) {
        ResultHandle stock = wrapper.readInstanceField(field, wrapper.getThis());
        wrapper.returnValue(
                method.getDeclaringClass().isInterface()
                        ? wrapper.invokeInterfaceMethod(ofMethod(method), stock, arguments(wrapper))
                        : wrapper.invokeVirtualMethod(ofMethod(method), stock, arguments(wrapper)));
    }

    private static ResultHandle[] arguments(MethodCreator method) {
        return IntStream.range(0, method.getMethodDescriptor().getParameterTypes().length)
                .mapToObj(method::getMethodParam)
                .toArray(ResultHandle[]::new);
    }
}
