package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.access.User;
import dev.sluice.batch.Batch;
import dev.sluice.batch.BatchRow;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.PressButton;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** Under a batch's rows: what it is doing or could do next, and the buttons for that. */
final class BatchActions extends Div {
    private final BatchView.Services services;
    private final UUID id;
    private final Consumer<Batch> changed;
    private final RedrawOnChange words = new RedrawOnChange("words");

    // They stay on the screen while the numbers change, so that no press is lost.
    private final PressButton stop;
    private final PressButton retry;
    private final PressButton undo;
    private final PressButton commit;

    BatchActions(BatchView.Services services, UUID id, Consumer<Batch> changed) {
        this.services = services;
        this.id = id;
        this.changed = changed;
        stop = button("Stop", "square", () -> changed.accept(services.batches().cancel(services.caller(), id)));
        retry = button("Rehearse again", "flask-conical", this::askToRetry);
        undo = button("Undo the batch", "undo-2", this::askToUndo);
        commit = primary("Commit the ticked", "check", this::askToCommit);
        setClassName("row verdict");
        add(words, stop, retry, undo, commit);
    }

    void show(Batch batch) {
        Batch.Progress applying = batch.applying();
        // A few rows that wait, perhaps for days, must not keep the others from being committed.
        boolean isBusy = applying != null
                || (batch.status() == Batch.Status.REHEARSING
                        && batch.done() < batch.total()
                        && (batch.count(BatchRow.Status.RUNNING) > 0
                                || batch.count(BatchRow.Status.APPROVAL) + batch.count(BatchRow.Status.WAITING) == 0));
        int committed = batch.count(BatchRow.Status.COMMITTED);
        stop.setVisible(batch.status().isUnderWay());
        retry.setVisible(!isBusy && batch.retryable() > 0);
        undo.setVisible(!isBusy && committed > 0);
        commit.setVisible(!isBusy && (batch.ticked() > 0 || committed == 0));
        commit.setEnabled(batch.ticked() > 0);

        List<String> said;
        if (applying != null)
            said = List.of(
                    "%s: %,d of %s"
                            .formatted(
                                    Texts.label(batch.status().toString()),
                                    applying.done(),
                                    Texts.count(applying.total(), "row")),
                    "It goes on if you leave this page.");
        else if (isBusy)
            said = List.of(
                    "Rehearsing",
                    "It uses the real model and real data. Nothing is saved, and only requests that read are sent.");
        else
            said = List.of(
                    batch.ticked() == 0 ? "No row is ticked" : Texts.count(batch.ticked(), "row") + " ticked",
                    committed > 0
                            ? Texts.count(committed, "row") + " committed. A commit saves only the data."
                            : batch.count(BatchRow.Status.UNDONE) > 0
                                    ? "What was committed has been undone."
                                    : "Nothing has been saved.");
        words.show(said, () -> words.add(span("strong", said.getFirst()), caption(said.getLast())));
    }

    private Batch now() {
        return services.batches().get(services.caller(), id);
    }

    private void askToCommit() {
        Batch batch = now();
        var modal = new Modal(
                "Commit %s?".formatted(Texts.count(batch.ticked(), "row")),
                new Paragraph(
                        "Each row is saved whole or not at all. One that conflicts with the data as it is now is left out, and says why. You can undo the batch afterwards."));
        if (batch.heldBack() > 0) modal.body().add(Components.notice("warning", "ban", BatchWords.heldBack(batch)));
        ask(modal, "Commit", caller -> services.review().commit(caller, id, batch.ticked()));
    }

    private void askToUndo() {
        ask(
                new Modal(
                        "Undo %s?".formatted(Texts.count(now().count(BatchRow.Status.COMMITTED), "committed row")),
                        new Paragraph(
                                "This puts their objects back as they were, the latest commit first. An object that someone has changed since is left alone, and its row says so. A row that has been undone can't be committed again.")),
                "Undo",
                caller -> services.review().undo(caller, id));
    }

    private void askToRetry() {
        ask(
                new Modal(
                        "Rehearse %s again?".formatted(Texts.count(now().retryable(), "row")),
                        new Paragraph(
                                "These are the rows that failed, were cancelled or could not be committed. They run on the data as it is now, and the model is paid again.")),
                "Rehearse",
                caller -> services.batches().retry(caller, id));
    }

    /** Marking very many rows takes a moment. */
    private void ask(Modal modal, String verb, Function<User, Batch> work) {
        modal.withAction(verb, () -> {
                    User caller = services.caller();
                    modal.finishInBackground("Starting", () -> work.apply(caller), batch -> {
                        if (isAttached()) changed.accept(batch);
                    });
                })
                .open();
    }

    void askToDelete() {
        Modal.confirm(
                "Delete this batch?",
                "Its runs stay, and so does what has been committed. You can then undo those only one by one.",
                "Delete",
                () -> {
                    services.batches().delete(services.caller(), id);
                    UI.getCurrent().navigate(BatchesView.class);
                });
    }
}
