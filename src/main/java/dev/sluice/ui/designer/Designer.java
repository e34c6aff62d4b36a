package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The designer's parts, kept in step with the editor. */
final class Designer extends Div {
    private record Tab(String place, String name, String icon, boolean hasProblem) {}

    private final Factory services;
    private final DraftEditor editor;
    private final Canvas canvas = new Canvas(this::act);
    private final Palette palette;
    private final Inspector inspector;
    private final DraftRun trial;
    private final StepPanel step;
    private final DraftStatusBar state;
    private final RedrawOnChange tabs = new RedrawOnChange("tabs");
    private final Div outage = div("padded");
    private final Div workspace;
    private final Div noActions;
    private String shownAction = "";

    private Designer(Factory services, DraftEditor editor) {
        this.services = services;
        this.editor = editor;
        palette = new Palette(editor);
        inspector = new Inspector(editor, this::showSelection);
        trial = new DraftRun(
                services.currentUser(), services.runs(), services.runDialog(), editor, canvas, run -> showRun(run, ""));
        state = new DraftStatusBar(services.currentUser(), services.catalog(), editor, this::jumpTo);
        step = services.stepPanels().create(editor, canvas, state::ifValid, trial::follow);
        workspace = div("workspace", palette, div("middle", canvas, trial, step), inspector);
        noActions = Components.empty(
                "square-play",
                "This flow has no actions",
                "An action is what runs: a tree of nodes with its params and result.");
        if (editor.isEditable()) noActions.add(primary("Add an action", "plus", this::askActionName));
        setClassName("screen designer");
        add(bar(), outage, workspace, noActions);
        editor.onChange(changed -> {
            show(changed);
            inspector.removeClassName("unasked");
            // What is typed may arrive when another screen already has the address.
            if (changed != DraftEditor.Changed.VALUE)
                Components.rememberInUrl("flows/" + editor.stored().name(), Map.of("at", editor.selected()));
        });
        inspector.setClassName("unasked", editor.selected().equals(editor.actionPlace()));
        show(DraftEditor.Changed.STRUCTURE);
    }

    private Div bar() {
        NativeButton drawer = iconButton(
                "Show or hide the palette",
                "panel-left",
                () -> palette.setClassName("drawn", !palette.hasClassName("drawn")));
        drawer.addClassName("drawer");
        Div bar = div(
                "bar designer-bar",
                drawer,
                div(
                        "row crumbs",
                        new RouterLink("Flows", FlowsView.class),
                        new Span("/"),
                        new H1(span("clip", editor.stored().name())),
                        services.flowMenus().create(editor).opener()),
                tabs);
        if (editor.isEditable()) bar.add(iconButton("Add an action", "plus", this::askActionName));
        bar.add(div("grow"), state);
        if (editor.isEditable()) {
            bar.add(
                    button("Rehearse", "flask-conical", () -> run(true)),
                    button("Run", "play", () -> run(false)),
                    primary(
                            "Publish",
                            "upload",
                            () -> state.ifValid(() -> services.publishDialog().open(editor, this::jumpTo))));
        }
        return bar;
    }

    private void run(boolean isRehearsal) {
        state.ifValid(() -> editor.action().ifPresent(action -> {
            // As a drawer, the inspector would cover the run.
            inspector.addClassName("unasked");
            trial.ask(action, isRehearsal);
        }));
    }

    private void jumpTo(String place) {
        editor.select(place);
        inspector.focusOn(place);
    }

    private void act(Canvas.Gesture gesture) {
        var commands = new Commands(editor);
        Optional<String> current = commands.placeOf(gesture);
        String place = current.orElse("");
        try {
            // With nothing selected, a key that follows doesn't act on the node that has taken its place.
            switch (current.isPresent() ? gesture.kind() : "select") {
                case "drop" -> commands.drop(gesture.item(), place);
                case "pick" -> commands.pick(place);
                case "addTool" ->
                    NodePicker.tool(
                            editor.checkAt(place).orElseThrow(),
                            services.caller(),
                            editor.resources(),
                            tool -> editor.edit(new FlowEdit.AddTool(place, tool)),
                            dataClass -> editor.edit(new FlowEdit.AddClassTool(place, dataClass.name())),
                            () -> services.httpToolDialog().create(editor).open(place));
                case "select" -> editor.select(place);
                case "inspect" -> inspector.focusOn(editor.selected());
                case "keys" -> Command.showAll();
                default -> commands.run(Command.valueOf(gesture.kind().toUpperCase(Locale.ROOT)), gesture.item());
            }
        } finally {
            canvas.select(editor.selected());
        }
    }

    private void show(DraftEditor.Changed changed) {
        boolean otherAction = !editor.actionPlace().equals(shownAction);
        shownAction = editor.actionPlace();
        if (otherAction) trial.dismiss();
        Optional<String> why = editor.stored().outage(services.catalog().snapshot());
        outage.removeAll();
        outage.setVisible(why.isPresent());
        why.ifPresent(words -> outage.add(Components.notice("danger", "circle-x", words)));
        workspace.setVisible(editor.action().isPresent());
        noActions.setVisible(editor.action().isEmpty());
        if (otherAction || changed != DraftEditor.Changed.SELECTION) {
            editor.action()
                    .ifPresent(
                            action -> canvas.draw(Scene.of(editor.checked(), action, editor.isEditable(), Map.of())));
            state.refresh();
            showTabs();
        }
        if (changed == DraftEditor.Changed.VALUE) inspector.refresh();
        else inspector.rebuild();
        showSelection();
    }

    private void showSelection() {
        canvas.select(editor.selected());
        palette.showLocals();
        step.showSelected();
    }

    /** @param path empty for none */
    void showRun(UUID run, String path) {
        step.showRun(run, path);
    }

    private void showTabs() {
        List<Tab> all = editor.checked().flow().actions().stream()
                .map(action -> {
                    String place = editor.checked().placeOf(action);
                    String icon = action.isPrivate()
                            ? "lock"
                            : action.triggers().isEmpty()
                                    ? "square-play"
                                    : action.triggers().getFirst().kind().icon();
                    return new Tab(place, action.name(), icon, editor.hasProblemAt(place));
                })
                .toList();
        tabs.show(
                List.of(all, shownAction),
                () -> all.forEach(tab -> tabs.add(Components.markCurrent(
                        Components.pressable(
                                "tab",
                                () -> editor.select(tab.place()),
                                tab.hasProblem() && !tab.place().equals(shownAction)
                                        ? new Icon("circle-exclamation-point", "danger")
                                        : new Icon(tab.icon()),
                                new Span(tab.name())),
                        tab.place().equals(shownAction)))));
    }

    private void askActionName() {
        TextField name = Components.textField("Name", "", "An agent can use another action as a tool.");
        new Modal("Add an action", name)
                .withAction(
                        "Add",
                        () -> editor.edit(new FlowEdit.Declare(
                                "/actions",
                                Json.object().put("name", name.getValue().strip()))))
                .open();
    }

    @SpringComponent
    record Factory(
            CurrentUser currentUser,
            Runs runs,
            Catalog catalog,
            DraftRunDialog.Factory runDialog,
            FlowMenu.Factory flowMenus,
            PublishDialog publishDialog,
            StepPanel.Factory stepPanels,
            HttpToolDialog.Factory httpToolDialog)
            implements ScreenServices {
        Designer create(DraftEditor editor) {
            return new Designer(this, editor);
        }
    }
}
