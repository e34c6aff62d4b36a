package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.chip;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.primary;
import static dev.sluice.ui.kit.Kit.span;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.dom.DomListenerRegistration;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.flow.Action;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The designer's parts, kept in step with the editor. */
final class Designer extends Div {
    private final Backend backend;
    private final Editor editor;
    private final Canvas canvas;
    private final Palette palette;
    private final Inspector inspector;
    private final Trial trial;
    private final Div tabs = div("tabs");
    private final Div state = div("row");
    private final Div workspace;
    private final Div noActions;
    private String shownAction = "";

    Designer(Backend backend, Editor editor) {
        this.backend = backend;
        this.editor = editor;
        canvas = new Canvas(editor);
        palette = new Palette(editor);
        inspector = new Inspector(editor, () -> {
            canvas.draw();
            rememberSelection();
        });
        trial = new Trial(backend, editor, canvas);
        workspace = div("workspace", palette, div("middle", canvas, trial), inspector);
        noActions = Kit.empty(
                "square-play",
                "This flow has no actions",
                "An action is what runs: a tree of nodes with its params and result.",
                primary("Add an action", "plus", this::askActionName));
        setClassName("screen designer");
        add(bar(), workspace, noActions);
        editor.onChange(changed -> {
            show(changed);
            rememberSelection();
        });
        show(Editor.Changed.STRUCTURE);
        onKey("event.key.toLowerCase() === 'z' && (event.ctrlKey || event.metaKey) && !event.shiftKey", editor::undo);
        onKey("event.key.toLowerCase() === 'z' && (event.ctrlKey || event.metaKey) && event.shiftKey", editor::redo);
        if (editor.isEditable())
            onKey(
                    "event.key === '/'",
                    () -> Picker.node(type -> new Edits(editor).insert(type, new Edits(editor).nextSlot())));
    }

    /** Anywhere on the page but in a field or a dialog, which have their own use for keys. */
    private void onKey(String filter, Runnable action) {
        DomListenerRegistration listener = UI.getCurrent()
                .getElement()
                .addEventListener("keydown", _ -> action.run())
                .setFilter(filter + " && !event.target.closest('input, textarea, sluice-binding, vaadin-dialog')")
                .preventDefault();
        addDetachListener(_ -> listener.remove());
    }

    private Div bar() {
        NativeButton more = iconButton("More", "chevron-down", () -> {});
        ContextMenu menu = Kit.menu(more);
        String name = editor.stored().name();
        menu.addItem("Flow settings", _ -> editor.select(Inspector.FLOW));
        menu.addItem("Versions", _ -> Versions.show(backend, editor));
        menu.addItem("Runs", _ -> UI.getCurrent().navigate(RunsView.class, QueryParameters.of("flow", name)));
        Div bar = div(
                "bar",
                div(
                        "row crumbs",
                        new RouterLink("Flows", FlowsView.class),
                        new Span("/"),
                        new H1(span("clip", name)),
                        more),
                tabs);
        if (!editor.isEditable()) {
            bar.add(div("grow"), state);
            return bar;
        }
        menu.addItem(
                "Delete the flow",
                _ -> Modal.confirm(
                        "Delete %s?".formatted(name),
                        "Its draft, its versions and its endpoints go for good. Its runs and its data stay.",
                        "Delete",
                        () -> {
                            backend.publisher().deleteFlow(backend.caller(), editor.stored());
                            UI.getCurrent().navigate(FlowsView.class);
                        }));
        bar.add(
                iconButton("Add an action", "plus", this::askActionName),
                div("grow"),
                state,
                button("Run", "play", () -> ifSound(() -> editor.action().ifPresent(trial::ask))),
                primary("Publish", "upload", () -> ifSound(this::publish)));
        return bar;
    }

    private void show(Editor.Changed changed) {
        workspace.setVisible(editor.action().isPresent());
        noActions.setVisible(editor.action().isEmpty());
        if (!editor.actionPlace().equals(shownAction)) trial.dismiss();
        shownAction = editor.actionPlace();
        canvas.draw();
        palette.showLocals();
        if (changed == Editor.Changed.STRUCTURE) inspector.rebuild();
        else inspector.refresh();
        tabs.removeAll();
        for (Action action : editor.checked().flow().actions()) {
            String place = editor.checked().placeOf(action);
            tabs.add(Kit.current(
                    Kit.pressable(
                            "tab",
                            () -> editor.select(place),
                            new Icon(action.isPrivate() ? "lock" : "square-play"),
                            new Span(action.name())),
                    place.equals(shownAction)));
        }
        showState();
    }

    private void rememberSelection() {
        Kit.rememberInUrl("flows/" + editor.stored().name(), Map.of("at", editor.selected()));
    }

    private void showState() {
        state.removeAll();
        Integer version = editor.stored().version();
        String live = version == null ? "not published" : "v%d is live".formatted(version);
        if (editor.isEditable()) {
            NativeButton undo = iconButton("Undo", "undo-2", editor::undo);
            NativeButton redo = iconButton("Redo", "redo-2", editor::redo);
            undo.setEnabled(editor.canUndo());
            redo.setEnabled(editor.canRedo());
            state.add(undo, redo);
        }
        state.add(
                editor.stored().hasUnpublishedChanges(backend.library())
                        ? chip("", "", "Draft · " + live)
                        : chip("success", "circle-check", live));
        editor.notSaved()
                .ifPresentOrElse(
                        failure -> {
                            Span why = chip("danger", "circle-alert", "Not saved");
                            why.setTitle(failure.getMessage());
                            state.add(
                                    why,
                                    failure.code().equals(Failure.CONFLICT)
                                            ? button("Changed elsewhere: load it", "", editor::reload)
                                            : button("Retry", "", editor::retry));
                        },
                        () -> state.add(
                                editor.isEditable()
                                        ? div("row caption", new Icon("check"), new Span("Saved"))
                                        : chip("", "eye", "View only")));
        int count = editor.problems().size() + editor.warnings().size();
        if (count == 0) return;
        boolean blocks = !editor.problems().isEmpty();
        state.add(Kit.pressable(
                blocks ? "chip danger" : "chip warning",
                () -> listProblems("Problems"),
                new Icon(blocks ? "circle-alert" : "triangle-alert"),
                new Span(Texts.count(count, blocks ? "problem" : "warning"))));
    }

    private void ifSound(Runnable next) {
        editor.requireSaved();
        if (editor.problems().isEmpty()) next.run();
        else listProblems("Mend these first");
    }

    private void listProblems(String title) {
        Div list = div("list");
        Modal modal = new Modal(title, list).closable();
        BiConsumer<Problem, Icon> add = (problem, icon) -> list.add(Kit.pressable(
                "entry",
                () -> {
                    modal.close();
                    editor.select(problem.path());
                    inspector.focusOn(problem.path());
                },
                icon,
                div("words", new Span(problem.message()), caption(whereIs(problem.path())))));
        editor.problems().forEach(problem -> add.accept(problem, new Icon("circle-alert", "danger")));
        editor.warnings().forEach(warning -> add.accept(warning, new Icon("triangle-alert", "warning")));
        modal.open();
    }

    /** The names and ids on the way to a place, and then the setting. */
    private String whereIs(String place) {
        List<String> way = new ArrayList<>();
        for (String at = place; !at.isEmpty(); at = at.substring(0, at.lastIndexOf('/'))) {
            JsonNode part = editor.document().at(at);
            Stream.of("label", "id", "name")
                    .map(part::path)
                    .filter(JsonNode::isString)
                    .findFirst()
                    .ifPresent(name -> way.addFirst(name.stringValue()));
        }
        way.add(Texts.label(place.replaceAll("(/\\d+)+$", "").replaceAll(".*/", "")));
        return String.join(" › ", way);
    }

    private void publish() {
        List<Problem> warnings = backend.publisher()
                .publishDraft(backend.caller(), editor.stored())
                .warnings();
        editor.reload();
        Endpoints.show(backend, editor.stored().name(), warnings);
    }

    private void askActionName() {
        TextField name = Kit.textField("Name", "", "An agent can use another action as a tool.");
        new Modal("Add an action", name)
                .offering(
                        "Add",
                        () -> new Edits(editor)
                                .addAction(Names.require(name.getValue().strip())))
                .open();
    }
}
