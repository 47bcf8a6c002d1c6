package dev.curfew.bench;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The command line. */
final class Options {
    static final String USAGE = """
            Usage: src/bench/run [SECTION | SECTION/ROW]... [OPTION]...
            With no section, all of them run. A row may be given by the start of its name.

              --seconds N    length of a round (throughput 3, overload 5, goodput 4, criticality 6, cpu 4, sweep 1, memory 60)
              --rounds N     number of rounds (start-up 3, throughput 3, overload 1, no-harm/random 8, cpu 3, sweep 1, memory 10)
              --seed N       the first mix of no-harm/random; each further round takes the next number (the clock)
              --warm-up N    most seconds for one warm-up, which otherwise ends when it is steady (60)
              --jvm 'FLAGS'  more flags for Curfew's JVM, such as a profiler's or -Dsetting=value
              --beside DIR   also measure the build of Curfew in this quarkus-app folder, as a peer
              --no-peers     measure Curfew alone
              --no-build     use what was built last time
            """;

    final List<String> selection = new ArrayList<>();
    final List<String> jvmFlags = new ArrayList<>();
    boolean peers = true;
    String beside = "";
    double warmUpSeconds = 60;
    long seed = System.currentTimeMillis() / 1_000;
    private double seconds;
    private int rounds;

    Options(String... arguments) {
        var words = new ArrayDeque<>(List.of(arguments));
        while (!words.isEmpty()) {
            String word = words.remove();
            switch (word) {
                case "--seconds" -> seconds = Double.parseDouble(words.remove());
                case "--rounds" -> rounds = Integer.parseInt(words.remove());
                case "--seed" -> seed = Long.parseLong(words.remove());
                case "--warm-up" -> warmUpSeconds = Double.parseDouble(words.remove());
                case "--jvm" -> jvmFlags.addAll(List.of(words.remove().strip().split("\\s+", -1)));
                case "--beside" -> beside = words.remove();
                case "--no-peers" -> peers = false;
                case "--no-build" -> {} // for src/bench/run
                default -> selection.add(word);
            }
        }
    }

    double seconds(double usual) {
        return seconds > 0 ? seconds : usual;
    }

    int rounds(int usual) {
        return rounds > 0 ? rounds : usual;
    }

    List<String> rows(Section section) {
        return section.rows().stream()
                .filter(row ->
                        selection.isEmpty() || selection.stream().anyMatch(choice -> selects(choice, section, row)))
                .toList();
    }

    static boolean selects(String choice, Section section, String row) {
        return (section.name() + "/" + row).startsWith(choice.contains("/") ? choice : choice + "/");
    }
}
