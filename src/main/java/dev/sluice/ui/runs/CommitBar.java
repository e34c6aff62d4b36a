package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import dev.sluice.access.User;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** Under a rehearsal's changes: whether they can be committed, and the buttons that commit, discard or undo them. */
final class CommitBar extends Div {
    private final RehearsalView.Services services;
    private final TimelineSteps steps;
    private final Consumer<Optional<Failure>> changed;
    private final Runnable rehearseAgain;

    /** @param changed is called after a failure too,  as that may be due to a conflict that is not shown yet */
    CommitBar(
            RehearsalView.Services services,
            TimelineSteps steps,
            Consumer<Optional<Failure>> changed,
            Runnable rehearseAgain) {
        this.services = services;
        this.steps = steps;
        this.changed = changed;
        this.rehearseAgain = rehearseAgain;
        setClassName("row verdict");
    }

    void show(ChangeReports.Report report) {
        UUID id = report.run().id();
        int count = report.changes().size();
        removeAll();
        setVisible(report.run().changes() == Run.Fate.COMMITTED
                || (report.run().changes() == null && count + report.preview().unseen() > 0));
        if (report.run().changes() == Run.Fate.COMMITTED) {
            add(
                    new Icon("circle-check", "success"),
                    Components.titled("Committed", "Undo spares the values that someone has changed since."),
                    button(
                            "Undo",
                            "undo-2",
                            () -> services.undoDialog().open(id, steps, () -> changed.accept(Optional.empty()))));
            return;
        }
        int conflicts = report.preview().conflicts().size();
        String refusal = report.preview().refusal();
        boolean isClear = conflicts == 0 && refusal == null;
        NativeButton commit =
                primary(count == 0 ? "Commit" : "Commit " + Texts.count(count, "change"), "check", () -> commit(id));
        if (isClear)
            add(
                    new Icon("shield-check", "success"),
                    Components.titled(
                            "No one has changed these values since the rehearsal",
                            "Commit saves all of them or none, and can be undone. It sends nothing."));
        else
            add(
                    new Icon("triangle-exclamation-point", "warning"),
                    refusal != null
                            ? Components.titled("You can't commit this", refusal)
                            : Components.titled(
                                    Texts.count(conflicts, "conflict"),
                                    report.hasBackdrop()
                                            ? "Undo the earlier run first. If a conflict remains, rehearse again."
                                            : "The data has moved on since the rehearsal. Rehearse again on what it is now."));
        add(button("Discard", "", () -> discard(id)), commit);
        if (isClear) return;
        commit.setEnabled(false);
        commit.removeClassName("primary");
        if (!report.hasBackdrop()) add(primary("Rehearse again", "flask-conical", rehearseAgain));
    }

    private void commit(UUID id) {
        User caller = services.caller();
        removeAll();
        add(new Icon("loader-circle"), span("words strong", "Committing…"));
        BackgroundTask.load(
                this,
                () -> services.changes().commit(caller, id),
                _ -> changed.accept(Optional.empty()),
                refused -> changed.accept(Optional.of(refused)));
    }

    private void discard(UUID id) {
        try {
            services.changes().discard(services.caller(), id);
        } finally {
            changed.accept(Optional.empty());
        }
    }
}
