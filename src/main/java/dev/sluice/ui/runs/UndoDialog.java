package dev.sluice.ui.runs;

import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.data.AppliedChanges;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.UUID;

/** Lists what an undo will revert, and afterwards what it spared. */
@SpringComponent
record UndoDialog(CurrentUser currentUser, ChangeReports reports, RunChanges changes, ReferenceLabels.Factory labels) {
    void open(UUID run, TimelineSteps steps, Runnable undone) {
        ChangeReports.Report report = reports.report(currentUser.get(), run);
        ChangeReports.Preview preview = report.preview();
        int spared = preview.conflicts().size();
        var modal = new Modal(
                "Undo this run",
                new Paragraph(
                        report.changes().isEmpty()
                                ? "It changed no objects that you may see."
                                : "This puts %s back as before the run."
                                        .formatted(Texts.count(
                                                Math.max(0, report.changes().size() - spared), "object"))));
        if (spared > 0)
            modal.body()
                    .add(Components.notice(
                            "warning",
                            "triangle-exclamation-point",
                            "It spares %s that someone has changed since, or that can't be put back. Once an undo has reverted anything, there is no second."
                                    .formatted(Texts.count(spared, "object"))));
        if (!preview.calls().isEmpty() && !report.run().rehearsal())
            modal.body()
                    .add(Components.notice(
                            "",
                            "info",
                            "Email stays sent, and requests stay made. Runs that it started are undone one by one."));
        if (preview.refusal() != null) modal.body().add(Components.notice("danger", "circle-x", preview.refusal()));
        ReferenceLabels references = labels.create();
        modal.body().add(Components.caption("What the run did:"), new RunChangesPanel(references, report, steps));
        modal.extraWide()
                .withAction("Undo", () -> {
                    RunChanges.Undone outcome = changes.undo(currentUser.get(), run);
                    undone.run();
                    String title = "Reverted " + Texts.count(outcome.undone(), "object");
                    if (outcome.conflicts().isEmpty()) Components.toast(title);
                    Modal.warn(
                            title + ", and spared these",
                            outcome.conflicts().stream()
                                    .map(one -> new Problem(
                                            "", "%s: %s".formatted(nameOf(one, report, references), one.reason())))
                                    .toList());
                })
                .open();
    }

    /** An object that was changed in a flow which the reader may not open is not in the report, and gets no label. */
    private static String nameOf(
            AppliedChanges.Conflict conflict, ChangeReports.Report report, ReferenceLabels references) {
        return report.changes().stream()
                .filter(change -> change.id().equals(conflict.id()))
                .findFirst()
                .map(change -> "%s “%s”"
                        .formatted(
                                change.objectClass(),
                                ChangeLabels.of(references, report.schema().find(change.objectClass()))
                                        .nameOf(change)))
                .orElse(conflict.objectClass() + " " + conflict.id());
    }
}
