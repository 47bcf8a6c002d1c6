package dev.curfew;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigMappingInterface.Property;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(curfew\\.[^`]+)` \\|(?: `([^`]+)`)? \\|");

    @Test
    void thePageHasEverySettingWithItsDefaultAndNoOther() throws IOException {
        Map<String, String> inCode = new TreeMap<>();
        new ClassFileImporter()
                .importPackages("dev.curfew").stream()
                        .filter(type -> type.isAnnotatedWith(ConfigMapping.class))
                        .map(type -> ConfigClass.configClass(type.reflect()))
                        .filter(mapping -> mapping.getPrefix().startsWith("curfew"))
                        .forEach(mapping -> ConfigMappings.getProperties(mapping)
                                .forEach((name, property) -> {
                                    if (!name.endsWith("[*]") && !name.endsWith(".*") && !name.contains(".methods.")) {
                                        inCode.put(
                                                name.replace("*", "<name>"),
                                                property.hasDefaultValue()
                                                        ? property.getDefaultValue()
                                                        : documentedDefault(property));
                                    }
                                }));
        String page = Files.readString(Path.of("../docs/settings.md"));
        Map<String, String> onPage = new TreeMap<>();
        ROW.matcher(page).results().forEach(row -> onPage.put(row.group(1), row.group(2)));
        assertThat(onPage).isNotEmpty().isEqualTo(inCode);
    }

    /** That of a setting which a REST client's method may override, and which must therefore be seen to be unset. */
    private static String documentedDefault(Property property) {
        ConfigDocDefault documented = property.getMethod().getAnnotation(ConfigDocDefault.class);
        return documented == null ? null : documented.value();
    }
}
