package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.code;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.span;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Statuses;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The steps as rows, each with a bar for when it ran. */
final class Timeline extends Div {
    /** A step with more children than this starts with them folded. */
    private static final int UNFOLDED = 20;

    private static final int ROWS_AT_A_TIME = 500;

    private final Steps steps;
    private final Consumer<Step> selection;
    private final Map<String, Boolean> unfolded = new HashMap<>();
    private final Map<String, Div> rows = new HashMap<>();
    private String selected = "";
    private int room = ROWS_AT_A_TIME;
    private Instant from = Instant.now();
    private Instant to = from;

    Timeline(Steps steps, Consumer<Step> selection) {
        this.steps = steps;
        this.selection = selection;
        setClassName("scroll timeline");
    }

    void draw(Run run) {
        from = run.startedAt();
        to = requireNonNullElse(run.endedAt(), Instant.now());
        draw();
    }

    private void draw() {
        removeAll();
        rows.clear();
        Duration whole = Duration.between(from, to);
        Div tree = div("");
        tree.getElement().setAttribute("role", "tree").setAttribute("aria-label", "Steps");
        add(
                div(
                        "axis",
                        caption("Step"),
                        span("took", "Time"),
                        div(
                                "row",
                                caption("0"),
                                caption(Statuses.duration(whole.dividedBy(2))),
                                caption(Statuses.duration(whole)))),
                tree);
        List<Step> visible = steps.roots.stream().flatMap(this::withChildren).toList();
        int needed = visible.stream().map(step -> step.key).toList().indexOf(selected) + 1;
        visible.stream().limit(Math.max(room, needed)).forEach(step -> tree.add(row(step)));
        if (rows.size() < visible.size()) {
            add(div("entry", Kit.linkButton("Show more steps", "", () -> {
                room = rows.size() + ROWS_AT_A_TIME;
                draw();
            })));
        } else if (steps.isCut()) {
            add(Kit.notice(
                    "",
                    "info",
                    "These are the first %s. The API has every event."
                            .formatted(Texts.count(Steps.MAX_STEPS, "step"))));
        }
        markSelected();
    }

    private Stream<Step> withChildren(Step step) {
        return isUnfolded(step)
                ? Stream.concat(Stream.of(step), step.children.stream().flatMap(this::withChildren))
                : Stream.of(step);
    }

    private boolean isUnfolded(Step step) {
        return unfolded.getOrDefault(step.key, step.parent == null || step.parent.children.size() <= UNFOLDED);
    }

    void select(Step step) {
        selected = step.key;
        if (!rows.containsKey(selected)) {
            step.outwards().skip(1).forEach(outer -> unfolded.put(outer.key, true));
            draw();
        }
        markSelected();
        Optional.ofNullable(rows.get(selected))
                .ifPresent(row -> row.getElement().executeJs("this.scrollIntoView({ block: 'nearest' })"));
    }

    private void markSelected() {
        rows.forEach((key, row) -> row.getElement()
                .setAttribute("aria-selected", String.valueOf(key.equals(selected)))
                .setAttribute("tabindex", key.equals(selected) ? "0" : "-1"));
    }

    private Div row(Step step) {
        boolean open = isUnfolded(step);
        Component fold = step.children.isEmpty()
                ? div("fold")
                : iconButton(open ? "Fold" : "Unfold", open ? "chevron-down" : "chevron-right", () -> {
                    unfolded.put(step.key, !open);
                    selected = step.key;
                    draw();
                    selection.accept(step);
                    requireNonNull(rows.get(step.key)).getElement().callJsFunction("focus");
                });
        fold.addClassName("fold");
        fold.getElement().setAttribute("tabindex", "-1");
        Div name = div("row", fold);
        if (step.sort != Step.Sort.ROUND)
            name.add(new Icon(step.icon(), step.hasFailed() ? "danger" : step.sort == Step.Sort.AGENT ? "accent" : ""));
        name.add(
                step.sort == Step.Sort.TOOL
                        ? code(step.title)
                        : span(step.sort == Step.Sort.AGENT ? "strong clip" : "clip", Texts.shorten(step.title, 200)));
        if (step.sort != Step.Sort.ROUND || !open)
            name.add(span(step.hasFailed() ? "caption clip danger" : "caption clip", Texts.shorten(step.remark, 200)));
        int depth = (int) step.outwards().count();
        name.getStyle().set("--depth", String.valueOf(depth - 1));

        double whole = Math.max(1, Duration.between(from, to).toNanos());
        Div bar = div(step.sort.name().toLowerCase(Locale.ROOT));
        bar.getStyle()
                .setLeft(percent(Duration.between(from, step.start), whole))
                .setWidth(percent(step.took(to), whole));
        Div row = div(
                step.hasFailed() ? "step has-failed" : "step",
                name,
                span("took", step.sort == Step.Sort.NOTE ? "" : Statuses.duration(step.took(to))),
                div("track", bar));
        row.getElement()
                .setAttribute("role", "treeitem")
                .setAttribute("aria-level", String.valueOf(depth))
                .setAttribute("data-row", true);
        if (!step.children.isEmpty()) row.getElement().setAttribute("aria-expanded", String.valueOf(open));
        row.addClickListener(_ -> selection.accept(step));
        rows.put(step.key, row);
        return row;
    }

    private static String percent(Duration part, double whole) {
        return String.format(Locale.ROOT, "%.2f%%", Math.clamp(100 * part.toNanos() / whole, 0, 100));
    }
}
