package dev.curfew.deployment;

import static io.quarkus.gizmo.MethodDescriptor.ofConstructor;
import static io.quarkus.gizmo.MethodDescriptor.ofMethod;

import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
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
 * Hooks into Agroal and the PostgreSQL driver, and completes our fronts for them. Their interfaces have dozens of
 * methods, of which a handful matter, and reflective proxies would cost every call.
 */
class JdbcProcessor {
    private static final String DRIVER = "org.postgresql.jdbc.PgConnection";

    private static final String JDBC = "dev.curfew.jdbc.";

    @BuildStep
    void fronts(
            Capabilities capabilities,
            BuildProducer<GeneratedClassBuildItem> classes,
            BuildProducer<BytecodeTransformerBuildItem> hooks)
            throws ReflectiveOperationException {
        if (!capabilities.isPresent(Capability.AGROAL) || !QuarkusClassLoader.isClassPresentAtRuntime(DRIVER)) {
            return;
        }
        var output = new GeneratedClassGizmoAdaptor(classes, true);
        for (String front : List.of("JdbcSource", "JdbcSource$Metrics", "DriverFront")) {
            complete(output, Class.forName(JDBC + front)); // By name, as they need those libraries.
        }
        hooks.produce(Hook.unfinal(DRIVER, "queryExecutor"));
        hooks.produce(Hook.atStart("io.agroal.pool.ConnectionHandler", "transactionEnd", "()V", code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            Hook.call(code, "jdbc/AgroalHook", "beforeReturn", "(Lio/agroal/pool/ConnectionHandler;)V");
        }));
    }

    private static String nameOf(Class<?> base) {
        return JDBC + "generated." + base.getSimpleName();
    }

    /** An abstract method of the base makes another front. Each of its interface that it lacks goes to its field {@code stock}. */
    private static void complete(ClassOutput output, Class<?> base) throws ReflectiveOperationException {
        Class<?> face = base.getInterfaces()[0];
        try (var made = new ClassCreator(output, nameOf(base), null, base.getName())) {
            Constructor<?> inherited = base.getDeclaredConstructors()[0];
            MethodCreator constructor = made.getConstructorCreator(inherited.getParameterTypes());
            constructor.invokeSpecialMethod(
                    ofConstructor(base, inherited.getParameterTypes()), constructor.getThis(), arguments(constructor));
            constructor.returnVoid();

            for (Method own : base.getDeclaredMethods()) {
                if (Modifier.isAbstract(own.getModifiers())) {
                    MethodCreator front = made.getMethodCreator(ofMethod(own));
                    front.returnValue(front.newInstance(
                            ofConstructor(nameOf(own.getReturnType()), (Object[]) own.getParameterTypes()),
                            arguments(front)));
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

    private static void passOn(MethodCreator front, FieldDescriptor field, Method method) {
        ResultHandle stock = front.readInstanceField(field, front.getThis());
        front.returnValue(
                method.getDeclaringClass().isInterface()
                        ? front.invokeInterfaceMethod(ofMethod(method), stock, arguments(front))
                        : front.invokeVirtualMethod(ofMethod(method), stock, arguments(front)));
    }

    private static ResultHandle[] arguments(MethodCreator method) {
        return IntStream.range(0, method.getMethodDescriptor().getParameterTypes().length)
                .mapToObj(method::getMethodParam)
                .toArray(ResultHandle[]::new);
    }
}
