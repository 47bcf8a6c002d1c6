package dev.curfew.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class PackagingIT {
    @Test
    void thePackagedJarHoldsNothingOfDevModeOrTests() throws IOException {
        var names = new ArrayList<String>();
        try (var files = Files.walk(Service.jar().getParent())) {
            for (Path jar :
                    files.filter(file -> file.toString().endsWith(".jar")).toList()) {
                names.add(jar.getFileName().toString());
                try (var zip = new ZipFile(jar.toFile())) {
                    zip.stream().map(ZipEntry::getName).forEach(names::add);
                }
            }
        }

        assertThat(names).anyMatch(name -> name.startsWith("dev/curfew/shop/"));
        assertThat(names)
                .filteredOn(name -> name.matches(
                        "(?i).*(zonky|embedded-postgres|dev/curfew/(.*/)?(dev|testing)/|sample.*\\.sql).*"))
                .isEmpty();
    }

    @Test
    void itStartsWithEmptyTables() {
        TestDatabase database = Postgres.sharedDatabase();
        try (var service = Service.on(database).start()) {
            assertThat(database.number("SELECT (SELECT count(*) FROM items) + (SELECT count(*) FROM accounts)"))
                    .isZero();
        }
    }
}
