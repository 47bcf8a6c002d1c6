package dev.curfew;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/testing/") && !location.contains("/deployment/"))
            .importPackages("dev.curfew");

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "dev.curfew." + name + "..")
                .toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource({
        "problem settings secret telemetry, deadline queue inbound postgres jdbc outbound grpc methods idempotency",
        "deadline, queue inbound postgres jdbc outbound grpc methods idempotency",
        "queue outbound, postgres inbound",
        "queue postgres jdbc idempotency, inbound outbound",
        "inbound, postgres jdbc outbound idempotency",
        "problem settings secret telemetry deadline queue inbound postgres jdbc outbound grpc methods idempotency, policy shop",
        "policy, shop",
        "shop, inbound queue policy",
        "shop.orders, shop.payments",
        "shop.payments, shop.orders"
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

    /** The next major version of Vert.x moves these, and should touch no other class. */
    @Test
    void vertxInternalsStayInAFewAdapters() {
        noClasses()
                .that()
                .haveNameNotMatching(
                        ".*\\.(Scope|ExemptScope|Contexts|Jobs|SlowCallers|Link|Connector|Session|Wire|Sender|SqlFailures"
                                + "|StockPool|StockCommands|StockMeters|Lease|Loan|SigningKeys|StalledHeads)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.vertx..impl..")
                .check(SOURCE);
    }

    @Test
    void thereAreNoCycles() {
        slices().matching("dev.curfew.(*)..").should().beFreeOfCycles().check(SOURCE);
    }
}
