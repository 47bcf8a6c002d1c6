package dev.curfew;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

/** A JDK that is newer than the tools cannot be had to build with, so this reads what the pom would do on one. */
class PomTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "//arg[contains(., 'ErrorProne') or . = '-Werror']",
                "//annotationProcessorPaths",
                "//plugin[artifactId = 'spotless-maven-plugin']//execution"
            })
    void whatDependsOnTheCompilersVersionRunsOnlyUpToAKnownJdk(String tool) throws Exception {
        Document pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File("../pom.xml"));
        var paths = XPathFactory.newInstance().newXPath();
        assertThat(paths.evaluate("count(" + tool + "[ancestor::profile/activation/jdk = '[17,26)'])", pom))
                .isNotEqualTo("0")
                .isEqualTo(paths.evaluate("count(" + tool + ")", pom));
    }
}
