package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.flow.Action;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Node;
import dev.sluice.flow.Tool;
import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.flow.trigger.PollingTrigger;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Param;
import dev.sluice.flow.variable.Variable;
import dev.sluice.plugin.ReferencePages;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.ReferenceButton;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of what is selected, generated from its declaration. */
final class Inspector extends Div {
    /** The flow itself can't be selected by its place, which is empty. */
    static final String FLOW = "/name";

    private static final Set<String> ELSEWHERE =
            Set.of("editors", "viewers", "actions", "params", "variables", "dataSources");

    private record Heading(String icon, String title, String caption) {}

    private final DraftEditor editor;
    private final RedrawOnChange head = new RedrawOnChange("bar");
    private final Div body = div("scroll");
    private final Runnable selectionMoved;
    private @Nullable Form form;
    private String shown = "";

    Inspector(DraftEditor editor, Runnable selectionMoved) {
        this.editor = editor;
        this.selectionMoved = selectionMoved;
        setClassName("inspector");
        add(head, body);
    }

    /** The node, trigger, declaration or action that a place is in. */
    private Optional<Object> owner(String place) {
        if (place.isEmpty()) return Optional.empty();
        for (String at : Json.outwards(place).toList()) {
            // A loop's own variables are edited in the loop.
            for (Class<?> type : at.contains("/nodes/")
                    ? List.of(Node.class)
                    : List.of(Trigger.class, Param.class, Variable.class, DataSource.class, Action.class)) {
                Optional<?> part = editor.partAt(at, type);
                if (part.isPresent()) return Optional.of(part.get());
            }
        }
        return Optional.of(editor.checked().flow());
    }

    void rebuild() {
        Object owner = owner(editor.selected()).orElse(null);
        setVisible(owner != null);
        if (owner == null) return;
        String place = editor.checked().placeOf(owner);
        String identity = place
                + owner.getClass()
                + (owner instanceof Node node ? node.kind().name() : "")
                + (owner instanceof Trigger trigger ? trigger.kind().name() : "");
        if (form == null || !identity.equals(shown)) {
            form = new Form(
                    editor,
                    made -> owner(editor.selected())
                            .map(now -> sections(made, now))
                            .orElse(List.of()));
            form.onOpen(row -> {
                editor.selectQuietly(row);
                selectionMoved.run();
            });
            form.setEnabled(editor.isEditable());
            body.removeAll();
            body.add(form);
            shown = identity;
        }
        form.reveal(editor.selected());
        form.rebuild();
        form.scrollTo(editor.selected());
        refresh();
    }

    void focusOn(String place) {
        if (form != null) form.focusOn(place);
    }

    private List<Component> sections(Form made, Object owner) {
        String place = editor.checked().placeOf(owner);
        if ((owner instanceof Node node ? node.type() : owner) instanceof UnknownKind unknown)
            return List.of(
                    Components.notice("danger", "unplug", unknown.missing().getMessage()),
                    new Paragraph(UnknownKind.HELP));
        if (owner instanceof Node node) {
            List<Component> sections = new ArrayList<>(made.sections(node.type().getClass(), place, _ -> true));
            // The Agent's panel is long, and its headings say enough.
            if (sections.size() < 4) sections.addFirst(new Paragraph(node.kind().help()));
            sections.add(made.section("Label and note", Shapes.settings(Node.class), place, true));
            references(Stream.concat(
                            Stream.of(node.type()),
                            node.lanes().isEmpty() ? Shapes.all(Tool.class, node) : Stream.empty()))
                    .forEach(sections::add);
            return sections;
        }
        if (owner instanceof Trigger) {
            // A polling trigger's own settings come before those that all of them have.
            Stream<Component> settings = Stream.concat(Shapes.all(PollingTrigger.class, owner), Stream.of(owner))
                    .flatMap(part -> made.sections(part.getClass(), place, _ -> true).stream());
            return Stream.concat(settings, references(Shapes.all(PollingTrigger.class, owner)))
                    .toList();
        }
        return made.sections(
                owner.getClass(),
                place,
                setting -> !ELSEWHERE.contains(setting.key())
                        && !(owner instanceof Flow && setting.key().equals("name")));
    }

    /** The manual has the pages of built-in parts, and only this server has those of its plug-ins. */
    private Stream<Component> references(Stream<?> parts) {
        return parts.map(Object::getClass)
                .distinct()
                .filter(type ->
                        editor.isEditable() && PluginFaults.pluginOf(type).isPresent())
                .map(type -> {
                    String title = Kinds.label(Kinds.kind(type));
                    return div(
                            "padded",
                            ReferenceButton.of(editor.caller(), ReferencePages.nameOf(type), "Reference: " + title));
                });
    }

    /** Only the heading: the form looks after its own fields. */
    void refresh() {
        owner(editor.selected()).ifPresent(owner -> {
            Heading heading = switch (owner) {
                case Node node ->
                    new Heading(node.kind().icon(), node.title(), Kinds.label(node.kind()) + " · " + node.id());
                case Trigger trigger -> {
                    Kind kind = trigger.kind();
                    yield new Heading(kind.icon(), trigger.title(), Kinds.label(kind));
                }
                default ->
                    new Heading(
                            "settings-2",
                            ((Named) owner).name(),
                            Texts.label(owner.getClass().getSimpleName()));
            };
            String place = editor.checked().placeOf(owner);
            head.show(List.of(heading, place), () -> {
                head.add(Components.tile(heading.icon(), true), Components.titled(heading.title(), heading.caption()));
                if (editor.isEditable() && owner instanceof Node) head.add(commands(place));
                else if (editor.isEditable() && !(owner instanceof Flow))
                    head.add(iconButton("Delete", "trash", () -> editor.edit(new FlowEdit.Remove(place))));
                head.add(
                        iconButton(
                                "Widen or narrow the inspector",
                                "move-horizontal",
                                () -> setClassName("wide", !hasClassName("wide"))),
                        iconButton("Close the inspector", "x", () -> editor.select("")));
            });
        });
    }

    private NativeButton commands(String node) {
        NativeButton opener = iconButton("Node menu", "ellipsis", () -> {});
        ContextMenu menu = Components.menu(opener);
        for (Command command : EnumSet.range(Command.INSERT, Command.REMOVE)) {
            menu.addItem(command.describe(), _ -> {
                editor.selectQuietly(node);
                new Commands(editor).run(command, "");
            });
        }
        return opener;
    }
}
