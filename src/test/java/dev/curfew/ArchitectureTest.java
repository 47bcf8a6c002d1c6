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
            .importPackages("dev.curfew");

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "dev.curfew." + name + "..")
                .toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource({
        "problem settings secret, deadline",
        "problem settings secret deadline outbound inbound identity, postgres",
        "problem settings secret deadline postgres idempotency inbound identity, outbound",
        "problem settings secret deadline postgres outbound inbound identity, idempotency",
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
                .allowEmptyShould(true)
                .check(SOURCE);
    }

    @ParameterizedTest
    @CsvSource({"inbound", "identity", "dev", "shop"})
    void nothingImports(String name) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(name))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(name))
                .check(name.equals("shop") ? new ClassFileImporter().importPackages("dev.curfew") : SOURCE);
    }

    @Test
    void thereAreNoCycles() {
        slices().matching("dev.curfew.(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void onlyTheRuntimeHoldsClients() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("postgres outbound dev"))
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "io\\.vertx\\..*\\.(Pool|PgPool|SqlClient|SqlConnection|PgConnection|HttpClient|WebClient)"
                                + "|java\\.net\\.(http\\..*|.*URLConnection)|jakarta\\.ws\\.rs\\.client\\..*"
                                + "|java\\.sql\\.(DriverManager|Connection)|javax\\.sql\\..*")
                .because("their work outlives its caller; use Database and Downstream")
                .check(SOURCE);
    }
}
