package dev.curfew.deployment;

import dev.curfew.internal.methods.Bounded;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.MethodInfo;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Teaches Fault Tolerance that a stop ends a retry, is no verdict for a circuit breaker, and does not pass down a bulkhead's queue. */
class GuardsProcessor {
    private static final String CORE = "io/smallrye/faulttolerance/core/";
    private static final String BREAKER = CORE + "circuit/breaker/CircuitBreaker";
    private static final String STRATEGY = "L" + CORE + "FaultToleranceStrategy;";
    private static final String DECISION = "L" + CORE + "util/ExceptionDecision;";
    private static final String CALL = "L" + CORE + "FaultToleranceContext;";

    @BuildStep
    void guards(
            Capabilities capabilities,
            BuildProducer<BytecodeTransformerBuildItem> hooks,
            BuildProducer<AnnotationsTransformerBuildItem> bindings) {
        if (!Integration.FAULT_TOLERANCE.isIn(capabilities)) {
            return;
        }
        String breaker = BREAKER.replace('/', '.');
        hooks.produce(Hook.atStart(
                (CORE + "retry/Retry").replace('/', '.'),
                "<init>",
                "(" + STRATEGY + "Ljava/lang/String;L" + CORE + "util/ResultDecision;" + DECISION,
                code -> {
                    wrapArgument(code, 1, "retried", STRATEGY);
                    wrapArgument(code, 4, "endsRetries", DECISION);
                }));
        hooks.produce(Hook.atStart(breaker, "<init>", "(" + STRATEGY + "Ljava/lang/String;" + DECISION, code -> {
            wrapArgument(code, 1, "judged", STRATEGY);
            wrapArgument(code, 3, "countsOwnLimit", DECISION);
        }));
        String bulkhead = (CORE + "bulkhead/Bulkhead").replace('/', '.');
        hooks.produce(
                Hook.atStart(bulkhead, "<init>", "(" + STRATEGY, code -> wrapArgument(code, 1, "admitted", STRATEGY)));
        hooks.produce(Hook.atStart(bulkhead, "apply", "(" + CALL, code -> {
            code.visitVarInsn(Opcodes.ALOAD, 1);
            Hook.call(code, "methods/FaultToleranceHooks", "queues", "(" + CALL + ")V");
        }));
        Linkage.requireText(breaker, "successThreshold");
        Linkage.requireText(breaker + "$State", "probeAttempts");
        String result = "(Z" + CALL + "L" + BREAKER + "$State;)V";
        hooks.produce(Hook.atStart(breaker, "inClosedHandleResult", result, code -> returnIfNoVerdict(code, false)));
        hooks.produce(Hook.atStart(breaker, "inHalfOpenHandleResult", result, code -> returnIfNoVerdict(code, true)));

        bindings.produce(new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .transform(found -> {
                    MethodInfo method = found.declaration().asMethod();
                    if (method.returnType().name().toString().equals("io.smallrye.mutiny.Uni")
                            && isGuarded(method)
                            && ClientsProcessor.canBeIntercepted(method)) {
                        found.add(Bounded.class);
                    }
                })));
    }

    private static boolean isGuarded(MethodInfo method) {
        boolean inherits = (method.flags() & (Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) == 0;
        return Stream.concat(
                        method.declaredAnnotations().stream(),
                        inherits ? method.declaringClass().declaredAnnotations().stream() : Stream.empty())
                .map(annotation -> annotation.name().toString())
                .anyMatch(name -> name.startsWith("org.eclipse.microprofile.faulttolerance.")
                        || name.startsWith("io.smallrye.faulttolerance.api."));
    }

    private static void wrapArgument(MethodVisitor code, int slot, String method, String type) {
        code.visitVarInsn(Opcodes.ALOAD, slot);
        Hook.call(code, "methods/FaultToleranceHooks", method, "(" + type + ")" + type);
        code.visitVarInsn(Opcodes.ASTORE, slot);
    }

    /** As {@code if (FaultToleranceHooks.hasNoVerdict(call)) { FaultToleranceHooks.freeProbe(state.probeAttempts, successThreshold); return; }}. */
    private static void returnIfNoVerdict(MethodVisitor code, boolean probe) {
        var counted = new Label();
        code.visitVarInsn(Opcodes.ALOAD, 2);
        Hook.call(code, "methods/FaultToleranceHooks", "hasNoVerdict", "(" + CALL + ")Z");
        code.visitJumpInsn(Opcodes.IFEQ, counted);
        if (probe) {
            String counter = "Ljava/util/concurrent/atomic/AtomicInteger;";
            code.visitVarInsn(Opcodes.ALOAD, 3);
            code.visitFieldInsn(Opcodes.GETFIELD, BREAKER + "$State", "probeAttempts", counter);
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitFieldInsn(Opcodes.GETFIELD, BREAKER, "successThreshold", "I");
            Hook.call(code, "methods/FaultToleranceHooks", "freeProbe", "(" + counter + "I)V");
        }
        code.visitInsn(Opcodes.RETURN);
        code.visitLabel(counted);
    }
}
