package dev.curfew.shop;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportsTest {
    private static final JavaClasses SHOP = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.curfew.shop");

    @ParameterizedTest
    @CsvSource({"shop, internal", "shop.orders, shop.payments", "shop.payments, shop.orders"})
    void theShopUsesOnlyTheApiAndItsHalvesMeetOnlyOverHttp(String from, String never) {
        noClasses()
                .that()
                .resideInAPackage("dev.curfew." + from + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.curfew." + never + "..")
                .check(SHOP);
    }
}
