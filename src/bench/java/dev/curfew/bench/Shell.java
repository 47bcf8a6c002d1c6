package dev.curfew.bench;

import dev.curfew.testing.Child;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs other programs and reads what they print. Any failure ends the benchmark. */
final class Shell {
    private Shell() {}

    /** A word that is a collection stands for its elements. */
    static List<String> command(Object... words) {
        return Arrays.stream(words)
                .flatMap(word -> word instanceof Collection<?> many ? many.stream() : Stream.of(word))
                .map(Object::toString)
                .toList();
    }

    static String run(Object... words) {
        return Child.run(command(words)).strip();
    }

    static Path jdk(String tool) {
        return Path.of(System.getProperty("java.home"), "bin", tool);
    }

    /** The first group of the first match. */
    static String find(String pattern, String output) {
        var matcher = Pattern.compile(pattern).matcher(output);
        if (!matcher.find()) {
            throw new IllegalStateException("Expected " + pattern + " in:\n" + output);
        }
        return matcher.group(1);
    }
}
