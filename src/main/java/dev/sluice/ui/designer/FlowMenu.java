package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.ui.automations.AutomationsView;
import dev.sluice.ui.evaluations.EvaluationsView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.ShareDialog;
import dev.sluice.ui.runs.RunsView;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What can be done to the flow as a whole. */
record FlowMenu(Factory services, DraftEditor editor) {

    NativeButton opener() {
        NativeButton opener = iconButton("Flow menu", "chevrons-up-down", () -> {});
        ContextMenu menu = Components.menu(opener);
        menu.addItem("Flow settings", _ -> editor.select(Inspector.FLOW));
        menu.addItem("Versions", _ -> services.versionHistory().open(editor));
        menu.addItem("Runs", _ -> UI.getCurrent().navigate(RunsView.class, QueryParameters.of("flow", name())));
        menu.addItem(
                "Automations",
                _ -> UI.getCurrent().navigate(AutomationsView.class, QueryParameters.of("flow", name())));
        menu.addItem("Endpoints", _ -> services.endpoints().show(name()));
        menu.addItem("Export", _ -> export());
        menu.addItem("Keys", _ -> Command.showAll());
        if (editor.isEditable()) {
            menu.addSeparator();
            menu.addItem("Tests", _ -> services.testsDialog().open(editor));
            menu.addItem("Evaluations", _ -> EvaluationsView.open(name(), ""));
            menu.addItem("MCP tools", _ -> services.mcpToolsDialog().open(name()));
            menu.addItem("Share", _ -> share());
            menu.addItem("Project", _ -> services.projectDialogs().chooseFor(name()));
            menu.addItem("Rename the flow", _ -> rename());
            if (services.caller().builds()) menu.addItem("Duplicate the flow", _ -> duplicate());
            menu.addItem("Delete the flow", _ -> delete());
        }
        return opener;
    }

    private String name() {
        return editor.stored().name();
    }

    private void export() {
        editor.requireSaved();
        ExportDialog.ofDraft(name(), services.exports().draft(services.caller(), name()))
                .open();
    }

    private void share() {
        editor.requireSaved();
        services.shareDialog()
                .open(
                        name(),
                        () -> Optional.of(services.drafts().get(services.caller(), name())),
                        "change it, run its draft and read its runs. To change it, they must also edit the classes that it uses.",
                        sharing -> {
                            services.publisher().shareFlow(services.caller(), name(), sharing);
                            if (services.drafts()
                                    .flowsWhere(flow -> flow.isOpenTo(services.caller()))
                                    .contains(editor.stored().id())) editor.reload();
                            else UI.getCurrent().navigate(FlowsView.class);
                        });
    }

    private void rename() {
        TextField name = Components.textField(
                "Name", name(), "Flows that call it follow. Programs that call it through the API need the new name.");
        new Modal("Rename " + name(), name)
                .withAction("Rename", () -> {
                    editor.requireSaved();
                    services.publisher()
                            .renameFlow(
                                    services.caller(),
                                    editor.stored(),
                                    name.getValue().strip());
                    DesignerView.open(name.getValue().strip());
                })
                .open();
    }

    private void duplicate() {
        TextField name = Components.textField(
                "Name",
                name() + "_copy",
                "The copy is a draft. Give its triggers paths of their own before you publish it.");
        new Modal("Duplicate " + name(), name)
                .withAction("Duplicate", () -> {
                    JsonNode copy = editor.document()
                            .deepCopy()
                            .asObject()
                            .put("name", name.getValue().strip());
                    DesignerView.open(services.drafts()
                            .create(services.caller(), copy)
                            .stored()
                            .name());
                })
                .open();
    }

    private void delete() {
        Modal.confirm(
                "Delete %s?".formatted(name()),
                "Its draft, its versions and its endpoints go for good. Its runs and its data stay.",
                "Delete",
                () -> {
                    services.publisher().deleteFlow(services.caller(), editor.stored());
                    UI.getCurrent().navigate(FlowsView.class);
                });
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            Exports exports,
            Drafts drafts,
            Publisher publisher,
            VersionHistory.Factory versionHistory,
            Endpoints endpoints,
            TestsDialog.Factory testsDialog,
            McpToolsDialog mcpToolsDialog,
            ProjectDialogs projectDialogs,
            ShareDialog shareDialog)
            implements ScreenServices {
        FlowMenu create(DraftEditor editor) {
            return new FlowMenu(this, editor);
        }
    }
}
