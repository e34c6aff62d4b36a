package dev.sluice.ui.batches;

import com.vaadin.flow.component.html.Span;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchRow;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;

/** What the screens call a batch's and its rows' states. */
final class BatchWords {
    private BatchWords() {}

    static Span chip(Batch.Status status) {
        String word = Texts.label(status.toString());
        if (status.isUnderWay()) return Components.chip("running", "loader-circle", word);
        return status == Batch.Status.DONE ? Components.chip("", "check", word) : Components.chip("", "ban", "Stopped");
    }

    static Span chip(BatchRow.Status status) {
        return switch (status) {
            case PENDING -> Components.chip("", "clock", "To come");
            case APPROVAL -> Components.chip("warning", "user-check", "Needs approval");
            case SUCCEEDED -> Components.chip("", "flask-conical", "Rehearsed");
            case COMMITTED -> Components.chip("success", "circle-check", "Committed");
            case UNDONE -> Components.chip("", "undo-2", "Undone");
            case RUNNING, WAITING, FAILED, CANCELLED, DISCARDED -> StatusBadges.chipOf(status);
        };
    }

    static String of(BatchRow.Selection selection) {
        return switch (selection) {
            case ALL -> "All rows";
            case CHANGING -> "With changes";
            case CONFLICT -> "With a conflict";
            case APPROVAL -> "Needing approval";
            case TICKED, FAILED, COMMITTED -> Texts.label(selection.toString());
        };
    }

    /** Such as "40 of 120 rows, 2 failed". */
    static String counts(Batch batch) {
        String rows = Texts.count(batch.total(), "row");
        List<String> parts = new ArrayList<>(
                List.of(batch.done() < batch.total() ? "%,d of %s".formatted(batch.done(), rows) : rows));
        for (BatchRow.Status status : List.of(
                BatchRow.Status.FAILED,
                BatchRow.Status.CANCELLED,
                BatchRow.Status.COMMITTED,
                BatchRow.Status.DISCARDED,
                BatchRow.Status.UNDONE))
            if (batch.count(status) > 0) parts.add("%,d %s".formatted(batch.count(status), status));
        if (batch.conflicts() > 0) parts.add("%,d with a conflict".formatted(batch.conflicts()));
        return String.join(", ", parts);
    }

    static String heldBack(Batch batch) {
        return "The rehearsals held back %s, such as mail or a POST request. A commit saves only the data, and does not send %s."
                .formatted(Texts.count(batch.heldBack(), "outside call"), batch.heldBack() == 1 ? "it" : "them");
    }
}
