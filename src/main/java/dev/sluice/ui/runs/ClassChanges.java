package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.ComponentTable;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The changes to one class: a row for each object, with what each changed value was and is. */
final class ClassChanges extends Div {
    private static final int AT_A_TIME = 50;

    /** Unchanged properties fill up to this many columns. */
    private static final int ROOM = 6;

    private final DataClass dataClass;
    private final List<Change> changes;
    private final Map<ObjectKey, AppliedChanges.Conflict> conflicts;
    private final Map<String, Supplier<FileContent>> files;
    private final ReferenceLabels references;
    private final ChangeLabels labels;
    private final List<Property> columns;
    private final ComponentTable rows;

    ClassChanges(
            DataClass dataClass,
            List<Change> changes,
            Map<ObjectKey, AppliedChanges.Conflict> conflicts,
            Map<String, Supplier<FileContent>> files,
            ReferenceLabels references,
            Component by) {
        this.files = files;
        this.dataClass = dataClass;
        this.changes = changes;
        this.conflicts = conflicts;
        this.references = references;
        labels = ChangeLabels.of(references, Optional.of(dataClass));
        columns = columns();
        rows = new ComponentTable(
                "Changes to " + dataClass.name(),
                Stream.concat(
                                Stream.of("Change"),
                                columns.stream().map(column -> column.isId() ? dataClass.name() : column.name()))
                        .toList());
        String counts = changes.stream()
                .collect(Collectors.groupingBy(Change::op, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(op -> "%s %sd".formatted(Formats.number(op.getValue()), op.getKey()))
                .collect(joining(", "));
        setClassName("boxed class-changes");
        add(
                div("row boxed-head", new Icon("table-2"), new H3(dataClass.name()), span("caption grow", counts), by),
                rows);
        showFrom(0);
    }

    private List<Property> columns() {
        // A change lacks the properties that its maker may not read.
        List<Property> known = dataClass.definition().properties().stream()
                .filter(property ->
                        changes.stream().anyMatch(change -> change.object().has(property.name())))
                .toList();
        Property first = dataClass.definition().labelAmong(known);
        // An object without that text is named by its other values, which must not stand under that property's name.
        boolean namesAll = changes.stream()
                .allMatch(change -> labels.isSet(first.name(), change.object())
                        || (change.op().equals("update") && change.changed().contains(first.name())));
        Property label = namesAll ? first : dataClass.definition().id();
        Set<String> changed = changes.stream()
                .flatMap(change -> change.changed().stream()
                        .filter(name -> change.op().equals("update")
                                || (change.op().equals("create")
                                        && change.after().hasNonNull(name))))
                .collect(Collectors.toSet());
        List<Property> others = Stream.concat(dataClass.definition().fileFacts().stream(), known.stream())
                .filter(property -> !property.equals(label))
                .toList();
        Set<Property> shown = others.stream()
                .sorted(Comparator.comparing(property -> !changed.contains(property.name())))
                .limit(Math.max(changed.size(), ROOM - 1))
                .collect(Collectors.toSet());
        return Stream.concat(Stream.of(label), others.stream().filter(shown::contains))
                .toList();
    }

    private void showFrom(int first) {
        List<Change> some = changes.subList(first, Math.min(changes.size(), first + AT_A_TIME));
        references.load(
                dataClass,
                some.stream()
                        .flatMap(change -> Stream.of(change.before(), change.after(), current(change)))
                        .toList());
        some.forEach(change -> rows.add(
                change.op(),
                Stream.concat(Stream.of(tag(change)), columns.stream().map(column -> cell(change, column)))));
        int end = first + some.size();
        if (end < changes.size()) add(Components.more(changes.size() - end, () -> showFrom(end)));
    }

    private Div tag(Change change) {
        Div tag = div(
                "tag",
                switch (change.op()) {
                    case "create" -> chip("success", "plus", "Create");
                    case "delete" -> chip("danger", "trash", "Delete");
                    default -> chip("", "pencil", "Update");
                });
        String id = references.idOf(change.key());
        tag.setTitle(id);
        // People know a row of their own database by its key.
        if (dataClass.isExternal()) tag.add(caption(id.equals(change.id()) ? "id " + Texts.shorten(id, 40) : "new"));
        Supplier<FileContent> file = files.get(change.id());
        if (file != null)
            tag.add(Components.download(
                    "Download",
                    change.after().path("name").stringValue(),
                    out -> file.get().content().sendTo(out)));
        AppliedChanges.Conflict conflict = conflicts.get(change.key());
        if (conflict != null)
            tag.add(chip("warning", "triangle-exclamation-point", "Conflict"), caption(conflict.reason()));
        return tag;
    }

    private Div cell(Change change, Property column) {
        String name = column.name();
        boolean isUpdate = change.op().equals("update");
        JsonNode object = change.object();
        Div cell;
        if (isUpdate && change.changed().contains(name))
            cell = div(
                    "",
                    line("danger", "old", labels.value(name, change.before(), object)),
                    line("success strong", "new", labels.value(name, object, change.before())));
        else if (!object.has(name) && !column.equals(columns.getFirst())) cell = div("quiet", span("unset", "hidden"));
        else if (!column.equals(columns.getFirst()))
            cell = div(isUpdate ? "quiet" : "", labels.value(name, object, object));
        else if (column.isId()) cell = div("strong", new Span(labels.nameOf(change)));
        else cell = div("strong", labels.value(name, object, object));
        if (current(change).has(name))
            cell.add(line("warning strong", "now", labels.value(name, current(change), change.before())));
        return cell;
    }

    /** The values that someone else has given it since. */
    private JsonNode current(Change change) {
        AppliedChanges.Conflict conflict = conflicts.get(change.key());
        return conflict == null ? Json.NULL : conflict.current();
    }

    private static Div line(String tone, String when, Span value) {
        return div("version-of " + tone, span("when", when), value);
    }
}
