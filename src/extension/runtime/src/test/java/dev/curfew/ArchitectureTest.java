package dev.curfew;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.curfew");

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "dev.curfew.internal." + name)
                .toArray(String[]::new);
    }

    private static Stream<JavaClass> api() {
        return SOURCE.stream()
                .filter(type -> !type.getPackageName().contains(".internal")
                        && type.getModifiers().contains(JavaModifier.PUBLIC));
    }

    @Test
    void theApiIsWhatTheManualShows() {
        assertThat(api().map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder(
                        "Scope Task Stage Jobs NoDeadline Deadline Mode Criticality Problem Database Statements Lookup Call Reply Downstream Downstreams Key Keys Answer Effect Finish Idempotent Step"
                                .split(" "));
    }

    @Test
    void itsSignaturesShowNothingInternal() {
        assertThat(api().flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)
                                || member.getModifiers().contains(JavaModifier.PROTECTED))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getName))
                .isNotEmpty()
                .noneMatch(name -> name.contains(".internal."));
    }

    @ParameterizedTest
    @CsvSource({
        "text config telemetry, scope http overload sql reactive jdbc client grpc methods keys",
        "scope, http overload sql reactive jdbc client grpc methods keys",
        "overload sql, http reactive jdbc client grpc methods keys",
        "http, sql reactive jdbc client grpc methods keys",
        "reactive jdbc keys, http client grpc",
        "client, http sql reactive jdbc keys",
        "jdbc keys, reactive",
        "idempotent, http reactive jdbc client grpc"
    })
    void importsPointOneWay(String from, String never) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(from))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(never))
                .check(SOURCE);
    }

    @Test
    void thereAreNoCycles() {
        slices().matching("dev.curfew.internal.(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void pureCodeReadsNoClockAndDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("overload sql"))
                .or()
                .haveNameMatching(".*\\.(CallTime|RetryPolicy|RetryBudget|CircuitBreaker)")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "reads the clock",
                        call -> call.getTarget()
                                .getFullName()
                                .matches("java.lang.System.*|.*StopToken.(reasonToStop|millisLeft)\\([^,]*\\)")))
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("io.vertx..", "io.netty..", "java.sql..", "java.net..")
                .check(SOURCE);
    }

    /** The next major version of Vert.x moves these, and should touch no other class. */
    @Test
    void vertxInternalsStayInAFewAdapters() {
        noClasses()
                .that()
                .haveNameNotMatching(
                        ".*\\.(AbstractScope|ExemptScope|Contexts|JobRunner|SlowClients|ClientConnection|Connector|ConnectionPools|ReactiveConnection|PgSocket"
                                + "|StatementSender|SqlFailures|StockPool|StockCommands|StockMeters|StockConnection|ReactiveLease)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.vertx..impl..")
                .check(SOURCE);
    }
}
