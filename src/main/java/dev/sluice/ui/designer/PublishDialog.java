package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.flow.edit.Difference;
import dev.sluice.flow.provenance.UnvouchableTarget;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.function.Consumer;

/** Shows what would change, publishes it, and then shows how to call it. */
@SpringComponent
record PublishDialog(
        CurrentUser currentUser,
        Catalog catalog,
        FlowTests tests,
        Publisher publisher,
        FlowVersions versions,
        Endpoints endpoints,
        VersionHistory.Factory versionHistory,
        TestsDialog.Factory testsDialog) {
    /** @param jump takes someone to the field at a place */
    void open(DraftEditor editor, Consumer<String> jump) {
        // If the draft changes while the dialog is open, this is stale and is refused.
        StoredFlow listed = editor.stored();
        String flow = listed.name();
        int live = requireNonNullElse(editor.stored().version(), 0);
        if (!editor.stored().hasUnpublishedChanges(catalog.snapshot())) {
            if (tests.list(currentUser.get(), flow).stream().anyMatch(FlowTests.Listed::draft)) {
                Modal.confirm(
                        "Publish the tests of %s?".formatted(flow),
                        "The draft is the same as the live version, but has tests of its own.",
                        "Publish",
                        () -> publisher.publishDraft(currentUser.get(), listed, false));
                return;
            }
            endpoints.show(flow);
            return;
        }
        List<Difference> differences =
                Difference.between(versions.version(currentUser.get(), flow, live), editor.document()).stream()
                        .filter(one -> live > 0 || !one.sort().equals("flow"))
                        .toList();
        var modal = new Modal(
                "Publish version %d of %s".formatted(live + 1, flow),
                caption(
                        live == 0
                                ? "This is its first version."
                                : "This is what differs from version %d. Runs that are under way finish on that one."
                                        .formatted(live)));
        var mends = new TargetMends(editor, catalog, publisher, jump);
        List<UnvouchableTarget> unvouchable = mends.find();
        for (Problem warning : editor.warnings()) {
            modal.body().add(Components.notice("warning", "triangle-exclamation-point", warning.message()));
            unvouchable.stream()
                    .filter(found -> found.message().equals(warning.message())
                            && editor.checked().placeOf(found.tool()).equals(warning.path()))
                    .forEach(found -> modal.body().add(mends.buttons(found, modal)));
        }
        modal.body().add(DifferenceList.of(differences, null));
        modal.getFooter()
                .add(button("Show on the canvas", "git-compare", () -> versionHistory.open(editor)), div("grow"));
        var force = new Checkbox("Publish anyway");
        Div failing = div(
                "row",
                force,
                div("grow"),
                Components.linkButton("Open the tests", "bookmark-check", () -> testsDialog.open(flow)));
        failing.setVisible(false);
        modal.body().add(failing);
        modal.wide()
                .withAction("Publish", () -> {
                    try {
                        publisher.publishDraft(currentUser.get(), listed, force.getValue());
                    } catch (Failure refused) {
                        failing.setVisible(force.getValue() || refused.has(Problem.Code.NEEDS_FORCE));
                        throw refused;
                    }
                    editor.reload();
                    endpoints.show(flow);
                })
                .open();
    }
}
