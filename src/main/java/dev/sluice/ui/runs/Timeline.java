package dev.sluice.ui.runs;

import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run's steps as a waterfall chart. frontend/src/timeline/element.ts draws it. */
@Tag("sluice-timeline")
final class Timeline extends Component {
    private static final int MAX_TEXT = 200;

    /** Times are milliseconds from the run's start. */
    private record Row(
            String key,
            @Nullable String parent,
            String sort,
            String icon,
            String title,
            String remark,
            boolean failed,
            double start,
            @Nullable Double end) {}

    /** @param chosen is given the key of the step that the reader clicks, or moves to with the keyboard */
    Timeline(Consumer<String> chosen) {
        getElement()
                .addEventListener(
                        "choose",
                        event -> chosen.accept(
                                event.getEventData().path("event.detail").stringValue("")))
                .addEventDetail();
    }

    /** @param steps those that are new or have changed, each after its parent */
    void add(List<TimelineStep> steps, Run run) {
        Function<Instant, Double> since = at -> ChronoUnit.MICROS.between(run.startedAt(), at) / 1_000.0;
        List<Row> rows = steps.stream()
                .map(step -> new Row(
                        step.key,
                        step.parent == null ? null : step.parent.key,
                        step.category.name().toLowerCase(Locale.ROOT),
                        step.icon(),
                        Texts.shorten(step.title, MAX_TEXT),
                        Texts.shorten(step.remark, MAX_TEXT),
                        step.hasFailed(),
                        since.apply(step.start),
                        step.end == null ? null : since.apply(step.end)))
                .toList();
        getElement()
                .callJsFunction(
                        "add",
                        Json.of(rows),
                        since.apply(requireNonNullElse(run.endedAt(), Instant.now())),
                        !run.status().hasEnded());
    }

    void select(TimelineStep step) {
        getElement().callJsFunction("select", step.key);
    }
}
