package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.progressbar.ProgressBar;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchRow;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.value.Texts;
import java.util.List;

/** Above a batch's rows: its progress, its cost so far, and what a commit would leave undone. */
final class BatchSummary extends Div {
    private final RedrawOnChange figures = new RedrawOnChange("stack");
    private final RedrawOnChange notices = new RedrawOnChange("stack");

    BatchSummary() {
        setClassName("stack batch-summary");
        add(figures, notices);
    }

    void show(Batch batch) {
        figures.show(batch, () -> showFigures(batch));
        int asking = batch.count(BatchRow.Status.APPROVAL);
        List<Object> state = List.of(String.valueOf(batch.stopped()), asking, batch.heldBack(), batch.startedRuns());
        notices.show(state, () -> {
            String stopped = batch.stopped();
            if (stopped != null) notices.add(Components.notice("danger", "circle-x", stopped));
            if (asking > 0) {
                Div notice = Components.notice(
                        "warning",
                        "user-check",
                        "%s for approval, and may hold up the rest. A yes only lets the rehearsal go on."
                                .formatted(Texts.count(asking, "row") + (asking == 1 ? " waits" : " wait")));
                notice.add(new RouterLink("Open Approvals", ApprovalsView.class));
                notices.add(notice);
            }
            if (batch.heldBack() > 0) notices.add(Components.notice("warning", "ban", BatchWords.heldBack(batch)));
            if (batch.startedRuns() > 0)
                notices.add(Components.notice(
                        "warning",
                        "git-fork",
                        "The rows started %s. Those are rehearsals of their own, which this batch does not commit. A row's run leads to them."
                                .formatted(Texts.count(batch.startedRuns(), "other run"))));
            notices.setVisible(notices.getComponentCount() > 0);
        });
    }

    private void showFigures(Batch batch) {
        boolean isRehearsing = batch.done() < batch.total();
        figures.add(div(
                "row wrap",
                div(
                        "words",
                        new H2(BatchWords.counts(batch)),
                        span(
                                "quiet",
                                "%s · %s · by %s"
                                        .formatted(
                                                batch.source(),
                                                batch.version() == null ? "the draft" : "v" + batch.version(),
                                                batch.user()))),
                div(
                        "facts",
                        caption("Tokens"),
                        new Span("%s in · %s out"
                                .formatted(
                                        Formats.number(batch.usage().inputTokens()),
                                        Formats.number(batch.usage().outputTokens()))),
                        caption(isRehearsing || batch.status() == Batch.Status.REHEARSING ? "Cost so far" : "Cost"),
                        span("strong", Formats.money(batch.usage().cost())))));

        Batch.Progress applying = batch.applying();
        if (applying == null && !isRehearsing) return;
        var bar = applying == null
                ? new ProgressBar(0, batch.total(), batch.done())
                : new ProgressBar(0, applying.total(), applying.done());
        bar.getElement().setAttribute("aria-label", "Progress");
        figures.add(bar);
    }
}
