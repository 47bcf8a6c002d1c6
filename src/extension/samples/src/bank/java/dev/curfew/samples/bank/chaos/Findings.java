package dev.curfew.samples.bank.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What went wrong, by kind, so that a flood of one kind does not hide the others. */
final class Findings {
    private static final int EXAMPLES = 4;

    private final Map<String, List<String>> byKind = new TreeMap<>();

    synchronized void add(String kind, Object example) {
        byKind.computeIfAbsent(kind, first -> new ArrayList<>()).add(example.toString());
    }

    synchronized int count() {
        return byKind.values().stream().mapToInt(List::size).sum();
    }

    @Override
    public synchronized String toString() {
        var text = new StringBuilder();
        byKind.forEach((kind, examples) -> {
            text.append("* ").append(kind).append(" (").append(examples.size()).append(")\n");
            examples.stream()
                    .limit(EXAMPLES)
                    .forEach(example -> text.append("    ").append(example).append('\n'));
        });
        return text.toString();
    }
}
