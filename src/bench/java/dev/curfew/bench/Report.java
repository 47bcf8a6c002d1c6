package dev.curfew.bench;

import com.google.errorprone.annotations.FormatMethod;
import dev.curfew.testing.Unchecked;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The results, as Markdown tables. */
final class Report {
    /** Adds rows to one table. A cell that is a collection stands for its elements. */
    interface Table {
        void row(Object... cells);
    }

    private final Map<String, List<String>> tables = new LinkedHashMap<>();
    private final String preface;
    private final Table targets = table("Targets", "Work", "Target", "Measured", "Met");

    Report(String preface) {
        this.preface = preface;
    }

    Table table(String title, Object... header) {
        List<String> names = Shell.command(header);
        List<String> lines = tables.computeIfAbsent(
                title, first -> new ArrayList<>(List.of(line(names), line(Collections.nCopies(names.size(), "---")))));
        return cells -> lines.add(line(Shell.command(cells)));
    }

    /** A figure that rests on a service which did not run is not a number, and gets no verdict. */
    void target(String work, String target, double figure, String measured, boolean met) {
        if (!Double.isNaN(figure)) {
            targets.row(work, target, measured, met ? "yes" : "**no**");
        }
    }

    String save(Path file) {
        var text = new StringBuilder(preface + "\n");
        tables.forEach((title, lines) ->
                text.append(lines.size() > 2 ? "\n### " + title + "\n\n" + String.join("\n", lines) + "\n" : ""));
        Unchecked.run(() -> Files.writeString(file, text));
        return text.toString();
    }

    @FormatMethod
    static void progress(String format, Object... values) {
        long seconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1_000;
        System.err.printf("%2d:%02d %s%n", seconds / 60, seconds % 60, String.format(Locale.ROOT, format, values));
    }

    static String number(double value, int decimals, String unit) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, "%,." + decimals + "f", value) + unit : "–";
    }

    static String count(double value) {
        return number(value, 0, "");
    }

    static String millis(double value) {
        return number(value, value < 10 ? 1 : 0, " ms");
    }

    static String times(double ratio) {
        return number(ratio, 2, "×");
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
