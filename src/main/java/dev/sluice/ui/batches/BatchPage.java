package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.linkButton;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchRow;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.server.Database;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Page;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows a batch, and shows a page of its rows. It is made anew on each navigation, which stops the old one's background work. */
final class BatchPage extends Div {
    private static final int PAGE = 50;
    private static final Duration WHILE_UNDER_WAY = Duration.ofMillis(400);
    private static final Duration AT_REST = Duration.ofSeconds(2);

    private final BatchView.Services services;
    private final UUID id;
    private final RedrawOnChange status = new RedrawOnChange("row");
    private final BatchSummary summary = new BatchSummary();
    private final BatchRowsTable table;
    private final RedrawOnChange pager = new RedrawOnChange("row pager");
    private final BatchActions actions;

    /** For each page up to the one that is shown, the row that it comes after. */
    private final Deque<String> pages = new ArrayDeque<>(List.of("0"));

    private BatchRow.Selection only = BatchRow.Selection.ALL;
    private @Nullable BackgroundTask following;

    BatchPage(BatchView.Services services, Batch first) {
        this.services = services;
        id = first.id();
        actions = new BatchActions(services, id, this::reload);
        table = new BatchRowsTable(first.columns(), services.labels().create(), this::tick);

        Select<BatchRow.Selection> filter =
                Components.select("Rows to show", List.of(BatchRow.Selection.values()), only, this::narrow);
        filter.setItemLabelGenerator(BatchWords::of);
        Div main = div(
                "scroll stack rehearsal",
                summary,
                div(
                        "row wrap batch-tools",
                        filter,
                        linkButton("Tick all", "", () -> tickAll(true)),
                        linkButton("Untick all", "", () -> tickAll(false)),
                        div("grow"),
                        div(
                                "row",
                                caption("Results"),
                                download("CSV", SheetExport.Format.CSV, first),
                                download("Excel", SheetExport.Format.XLSX, first))),
                table,
                pager);
        main.getElement().setAttribute("tabindex", "0");

        setClassName("screen batch-page");
        add(
                div(
                        "bar rehearsal-bar",
                        div(
                                "row crumbs",
                                new RouterLink("Runs", RunsView.class),
                                new Span("/"),
                                new RouterLink("Batches", BatchesView.class),
                                new Span("/"),
                                new H1(first.flow() + " / " + first.action())),
                        status,
                        div("grow"),
                        Components.iconButton("Delete the batch", "trash", actions::askToDelete)),
                main,
                actions);
        reload(first);
    }

    private Anchor download(String label, SheetExport.Format format, Batch batch) {
        Supplier<User> user = services.currentUser().lookup();
        return Components.download(
                label,
                "%s-results.%s".formatted(batch.action(), format),
                out -> services.results().write(user.get().requireActive(), id, format, out));
    }

    private void narrow(BatchRow.Selection chosen) {
        only = chosen;
        pages.clear();
        pages.add("0");
        follow();
    }

    private void tick(int row, boolean ticked) {
        try {
            show(services.review().tick(services.caller(), id, List.of(row), ticked));
        } finally {
            // Also if it was refused, so that its box shows what a commit would take.
            follow();
        }
    }

    private void tickAll(boolean ticked) {
        reload(services.review().tick(services.caller(), id, only, ticked));
    }

    private void reload(Batch batch) {
        show(batch);
        follow();
    }

    /** Always reads the rows again, as it may stop a load that has not reached the screen. */
    private void follow() {
        if (following != null) following.stop();
        Supplier<User> user = services.currentUser().lookup();
        BatchRow.Selection which = only;
        String after = pages.getLast();
        following = BackgroundTask.start(this, background -> {
            Batch ofRows = null;
            Instant rowsDue = Instant.MIN;
            while (background.isActive()) {
                Duration pause = AT_REST;
                try (var _ = Memory.scope()) {
                    Instant started = Instant.now();
                    Batch batch = services.batches().get(user.get(), id);
                    pause = (batch.status().isUnderWay() ? WHILE_UNDER_WAY : AT_REST).plus(restAfter(started));
                    if (batch.status().isUnderWay()) background.show(() -> show(batch));

                    if (!batch.equals(ofRows)
                            && (!batch.status().isUnderWay() || Instant.now().isAfter(rowsDue))) {
                        Page<BatchRow> rows = services.review().rows(user.get(), id, which, after, PAGE);
                        background.show(() -> show(batch, rows));
                        ofRows = batch;
                        rowsDue = Instant.now().plus(restAfter(started));
                    }
                } catch (RuntimeException e) {
                    if (!Database.isOutOfReach(e)) throw e;
                }
                Thread.sleep(pause);
            }
        });
    }

    /** What takes longer to read is read less often, so that watching a batch doesn't slow it down. */
    private static Duration restAfter(Instant started) {
        return Duration.between(started, Instant.now()).multipliedBy(3);
    }

    private void show(Batch batch) {
        status.show(batch.status(), () -> status.add(BatchWords.chip(batch.status())));
        summary.show(batch);
        actions.show(batch);
    }

    private void show(Batch batch, Page<BatchRow> rows) {
        show(batch);
        table.show(rows.items(), batch.applying() == null);
        String next = rows.next();
        pager.setVisible(next != null || pages.size() > 1);
        pager.show(List.of(pages.size(), String.valueOf(next)), () -> {
            PressButton earlier = button("Previous", "chevron-left", () -> turn(pages::removeLast));
            PressButton later = button("Next", "chevron-right", () -> turn(() -> pages.add(requireNonNull(next))));
            earlier.setEnabled(pages.size() > 1);
            later.setEnabled(next != null);
            pager.add(earlier, caption("Page %,d".formatted(pages.size())), later);
        });
    }

    private void turn(Runnable move) {
        // Until the rows have come, its buttons would turn from the page before.
        pager.show("turning", () -> pager.add(caption("Loading…")));
        move.run();
        table.scrollIntoView();
        follow();
    }
}
