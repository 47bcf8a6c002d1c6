package dev.curfew.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Draws goodput against offered load, with one panel for each query time. */
final class GoodputChart {
    private record Series(String server, String label, String colour, String dashes) {}

    private static final List<Series> SERIES = List.of(
            new Series(Server.QUARKUS, "Stock Quarkus", "#d55e00", "2 4"),
            new Series(Server.GO, "Go, lib/pq", "#6b7280", "7 4"),
            new Series(Server.CURFEW, "Curfew", "#0b62d6", "none"));
    private static final int PANEL = 410;

    private final StringBuilder svg = new StringBuilder();

    private GoodputChart() {}

    static String svg(List<Surge> surges) {
        var chart = new GoodputChart();
        List<Integer> queries = surges.stream().map(Surge::query).distinct().toList();
        chart.add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d 360' role='img'", 2 * PANEL + 10);
        chart.add("  font-family='Helvetica, Arial, sans-serif' font-size='13' fill='#1f2937'>");
        chart.add("<title>Goodput against offered load</title><rect width='100%%' height='100%%' fill='white'/>");
        chart.add("<text x='16' y='26' font-size='16' font-weight='bold'>");
        chart.add("Answers within %d ms, as a share of capacity</text>", Surge.DEADLINE);
        for (int i = 0; i < SERIES.size(); i++) {
            Series series = SERIES.get(SERIES.size() - 1 - i);
            int left = 480 + 100 * i + (i == 2 ? 15 : 0);
            chart.line(series, left + ",21 " + (left + 26) + ",21");
            chart.add("<text x='%d' y='26'>%s</text>", left + 32, series.label());
        }
        for (int query : queries) {
            chart.add("<g transform='translate(%d 0)'>", queries.indexOf(query) * PANEL);
            chart.panel(
                    query,
                    surges.stream().filter(surge -> surge.query() == query).toList());
            chart.add("</g>");
        }
        return chart.svg + "</svg>\n";
    }

    private void panel(int query, List<Surge> surges) {
        add("<text x='%.0f' y='62' font-weight='bold'>%d ms queries</text>", x(0), query);
        for (int percent = 0; percent <= 100; percent += 25) {
            add("<path d='M%.0f %.0fH%.0f' stroke='#e5e7eb'/>", x(0), y(percent), x(10));
            add("<text x='%.0f' y='%.0f' text-anchor='end'>%d%%</text>", x(0) - 8, y(percent) + 4, percent);
        }
        for (int load : List.of(0, 1, 2, 5, 10)) {
            add("<text x='%.0f' y='322' text-anchor='middle'>%d×</text>", x(load), load);
        }
        add("<text x='%.0f' y='346' text-anchor='middle'>Offered load, in multiples of capacity</text>", x(5));
        for (Series series : SERIES) {
            var own = surges.stream()
                    .filter(surge -> surge.server().equals(series.server()))
                    .toList();
            line(
                    series,
                    own.stream()
                            .map(surge -> String.format(Locale.ROOT, "%.1f,%.1f", x(surge.load()), y(surge.goodput())))
                            .collect(Collectors.joining(" ")));
            own.forEach(surge -> add(
                    "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'/>",
                    x(surge.load()), y(surge.goodput()), series.colour()));
        }
    }

    private void line(Series series, String points) {
        add(
                "<polyline points='%s' fill='none' stroke='%s' stroke-width='2.5' stroke-dasharray='%s'/>",
                points, series.colour(), series.dashes());
    }

    private static double x(double load) {
        return 60 + 34 * load;
    }

    private static double y(double percent) {
        return 300 - 2.2 * percent;
    }

    @FormatMethod
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
