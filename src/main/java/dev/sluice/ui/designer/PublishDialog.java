package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import dev.sluice.catalog.Publisher;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.edit.Difference;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import java.util.List;

/** Shows what would change, publishes it, and then shows how to call it. */
final class PublishDialog {
    private PublishDialog() {}

    static void ask(Backend backend, DraftEditor editor) {
        // If the draft changes while the dialog is open, this is stale and is refused.
        StoredFlow listed = editor.stored();
        String flow = listed.name();
        int live = requireNonNullElse(editor.stored().version(), 0);
        if (!editor.stored().hasUnpublishedChanges(backend.snapshot())) {
            if (backend.tests().list(backend.caller(), flow).stream().anyMatch(FlowTests.Listed::draft)) {
                Modal.confirm(
                        "Publish the tests of %s?".formatted(flow),
                        "The draft is the same as the live version, but has tests of its own.",
                        "Publish",
                        () -> backend.publisher().publishDraft(backend.caller(), listed, false));
                return;
            }
            Endpoints.show(backend, flow);
            return;
        }
        List<Difference> differences =
                Difference.between(backend.versions().version(backend.caller(), flow, live), editor.document()).stream()
                        .filter(one -> live > 0 || !one.sort().equals("flow"))
                        .toList();
        var modal = new Modal(
                "Publish version %d of %s".formatted(live + 1, flow),
                caption(
                        live == 0
                                ? "This is its first version."
                                : "This is what differs from version %d. Runs that are under way finish on that one."
                                        .formatted(live)));
        editor.warnings().stream()
                .limit(5)
                .forEach(warning -> modal.body()
                        .add(Components.notice("warning", "triangle-exclamation-point", warning.message())));
        modal.body().add(DifferenceList.of(differences, null));
        modal.getFooter()
                .add(
                        button("Show on the canvas", "git-compare", () -> VersionHistory.show(backend, editor)),
                        div("grow"));
        var force = new Checkbox("Publish anyway");
        Div failing = div(
                "row",
                force,
                div("grow"),
                Components.linkButton("Open the tests", "bookmark-check", () -> TestsDialog.open(backend, flow)));
        failing.setVisible(false);
        modal.body().add(failing);
        modal.wide()
                .offering("Publish", () -> {
                    try {
                        backend.publisher().publishDraft(backend.caller(), listed, force.getValue());
                    } catch (Failure refused) {
                        failing.setVisible(force.getValue() || Publisher.needsForce(refused));
                        throw refused;
                    }
                    editor.reload();
                    Endpoints.show(backend, flow);
                })
                .open();
    }
}
