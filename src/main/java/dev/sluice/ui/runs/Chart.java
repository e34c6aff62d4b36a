package dev.sluice.ui.runs;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stacked bars over time. frontend/src/chart.ts draws them. */
@Tag("sluice-chart")
final class Chart extends Component {
    private static final int COLOURS = 6;
    private static final Map<String, String> TONES =
            Map.of("Succeeded", "success", "Completed", "success", "Failed", "danger", "Error", "danger");

    record Point(Instant at, String series, double value) {}

    private record Series(String name, String tone, double[] values) {}

    private record Content(String title, String unit, List<String> slices, List<Series> series) {}

    /** The largest series get a colour each, and the rest share one. */
    Chart(String title, String unit, List<Instant> slices, Stream<Point> points) {
        List<Point> all = points.filter(point -> point.value() > 0).toList();
        List<String> names = all.stream()
                .collect(Collectors.groupingBy(Point::series, Collectors.summingDouble(Point::value)))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Double>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
        List<Series> series = IntStream.range(0, Math.min(names.size(), COLOURS + 1))
                .mapToObj(i -> i == COLOURS
                        ? new Series("Others", "other", new double[slices.size()])
                        : new Series(
                                names.get(i),
                                TONES.getOrDefault(names.get(i), "colour-" + i),
                                new double[slices.size()]))
                .toList();
        all.forEach(point ->
                series.get(Math.min(names.indexOf(point.series()), COLOURS)).values()[slices.indexOf(point.at())] +=
                        point.value());
        getElement()
                .setPropertyBean(
                        "content",
                        new Content(
                                title,
                                unit,
                                slices.stream().map(Instant::toString).toList(),
                                series));
    }
}
