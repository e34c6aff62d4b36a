package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Bundle;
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
import dev.sluice.value.shape.Places;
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
        String flow = editor.stored().name();
        int live = editor.stored().lastVersion();
        if (!editor.stored().hasUnpublishedChanges(catalog.snapshot())) {
            if (tests.list(currentUser.get(), flow).stream().anyMatch(FlowTests.Listed::draft)) {
                publishing(
                                new Modal(
                                        "Publish the tests of %s?".formatted(flow),
                                        new Paragraph(
                                                "The draft is the same as the live version, but has tests of its own.")),
                                editor)
                        .open();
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
                                : editor.stored().isRetired()
                                        ? "The flow is retired, and this serves it again. Its project's next apply retires it unless that lists it."
                                        : "This is what differs from version %d. Runs that are under way finish on that one."
                                                .formatted(live)));
        var mends = new TargetMends(editor, catalog, publisher, jump);
        List<UnvouchableTarget> unvouchable = mends.find();
        for (Problem warning : editor.warnings()) {
            modal.body()
                    .add(Components.notice(
                            "warning",
                            "triangle-exclamation-point",
                            editor.checked().places().inWords(warning).message()));
            unvouchable.stream()
                    .filter(found -> found.message().equals(warning.message())
                            && editor.checked().placeOf(found.tool()).equals(warning.path()))
                    .forEach(found -> modal.body().add(mends.buttons(found, modal)));
        }
        modal.body().add(DifferenceList.of(differences, null));
        modal.getFooter()
                .add(button("Show on the canvas", "git-compare", () -> versionHistory.open(editor)), div("grow"));
        publishing(modal.wide(), editor).open();
    }

    /** Publishes the draft that the dialog was made from, and no later one. */
    private Modal publishing(Modal modal, DraftEditor editor) {
        StoredFlow listed = editor.stored();
        Div toTests =
                div("row", Components.linkButton("Open the tests", "bookmark-check", () -> testsDialog.open(editor)));
        toTests.setVisible(false);
        modal.body().add(toTests);
        return modal.offering(Problem.Code.NEEDS_FORCE, "Publish anyway")
                .offering(Problem.Code.STALE, "Load it")
                .withAction("Publish", () -> {
                    if (modal.hasAccepted(Problem.Code.STALE)) {
                        editor.reload();
                        return;
                    }
                    try {
                        publisher.publishDraft(currentUser.get(), listed, modal.hasAccepted(Problem.Code.NEEDS_FORCE));
                    } catch (Failure refused) {
                        toTests.setVisible(refused.has(Problem.Code.NEEDS_FORCE));
                        throw new Places(Bundle.class, Bundle.of("flows", listed.draft())).inWords(refused);
                    }
                    editor.reload();
                    endpoints.show(listed.name());
                });
    }
}
