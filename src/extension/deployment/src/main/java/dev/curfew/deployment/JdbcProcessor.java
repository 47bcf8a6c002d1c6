package dev.curfew.deployment;

import static io.quarkus.gizmo.MethodDescriptor.ofConstructor;
import static io.quarkus.gizmo.MethodDescriptor.ofMethod;

import dev.curfew.jdbc.JdbcConnection;
import dev.curfew.jdbc.JdbcLease;
import dev.curfew.jdbc.JdbcStatement;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.GeneratedClassGizmoAdaptor;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.GeneratedClassBuildItem;
import io.quarkus.gizmo.BytecodeCreator;
import io.quarkus.gizmo.ClassCreator;
import io.quarkus.gizmo.ClassOutput;
import io.quarkus.gizmo.FieldDescriptor;
import io.quarkus.gizmo.FunctionCreator;
import io.quarkus.gizmo.MethodCreator;
import io.quarkus.gizmo.ResultHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Completes the fronts of JDBC. Its interfaces have hundreds of methods, of which a handful matter, and reflective
 * proxies would cost every call.
 */
class JdbcProcessor {
    private static final String JDBC = "dev.curfew.jdbc.";

    @BuildStep
    void fronts(Capabilities capabilities, BuildProducer<GeneratedClassBuildItem> classes)
            throws ReflectiveOperationException {
        if (capabilities.isPresent(Capability.AGROAL)) {
            var output = new GeneratedClassGizmoAdaptor(classes, true);
            Class<?> source = Class.forName(JDBC + "JdbcSource"); // By name, as it needs Agroal.
            complete(output, source, source.getInterfaces()[0]);
            complete(output, JdbcConnection.class, Connection.class);
            for (Class<?> kind : List.of(Statement.class, PreparedStatement.class, CallableStatement.class)) {
                complete(output, JdbcStatement.class, kind);
            }
        }
    }

    private static String nameOf(Class<?> face) {
        return JDBC + "generated." + face.getSimpleName();
    }

    private static void complete(ClassOutput output, Class<?> base, Class<?> face) throws ReflectiveOperationException {
        try (var made = new ClassCreator(output, nameOf(face), null, base.getName(), face.getName())) {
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
            FieldDescriptor stock = FieldDescriptor.of(
                    nameOf(face), "stock", base.getDeclaredField("stock").getType());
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
        ResultHandle[] arguments = arguments(front);
        if (method.getName().startsWith("execute")) {
            FunctionCreator step = front.createFunction(JdbcLease.Step.class);
            step.getBytecode().returnValue(invoke(step.getBytecode(), method, stock, arguments));
            front.returnValue(front.invokeVirtualMethod(
                    ofMethod(field.getDeclaringClass(), "run", Object.class, String.class, JdbcLease.Step.class),
                    front.getThis(),
                    sql(front),
                    step.getInstance()));
        } else if (Statement.class.isAssignableFrom(method.getReturnType())) {
            front.returnValue(front.newInstance(
                    ofConstructor(nameOf(method.getReturnType()), JdbcConnection.class, Statement.class, String.class),
                    front.getThis(),
                    invoke(front, method, stock, arguments),
                    sql(front)));
        } else {
            front.returnValue(invoke(front, method, stock, arguments));
        }
    }

    private static ResultHandle invoke(BytecodeCreator in, Method method, ResultHandle on, ResultHandle[] arguments) {
        return method.getDeclaringClass().isInterface()
                ? in.invokeInterfaceMethod(ofMethod(method), on, arguments)
                : in.invokeVirtualMethod(ofMethod(method), on, arguments);
    }

    private static ResultHandle[] arguments(MethodCreator method) {
        return IntStream.range(0, method.getMethodDescriptor().getParameterTypes().length)
                .mapToObj(method::getMethodParam)
                .toArray(ResultHandle[]::new);
    }

    /** Where a method takes SQL, that comes first. */
    private static ResultHandle sql(MethodCreator method) {
        String[] types = method.getMethodDescriptor().getParameterTypes();
        return types.length > 0 && types[0].equals("Ljava/lang/String;") ? method.getMethodParam(0) : method.load("");
    }
}
