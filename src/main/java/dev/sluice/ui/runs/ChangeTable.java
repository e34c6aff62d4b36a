package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.dom.Element;
import dev.sluice.data.Change;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The changes that an approval asks about, property by property. A long list is shown a part at a time. */
public final class ChangeTable extends Div {
    private static final int AT_A_TIME = 25;

    private final List<Change> changes;
    private final ReferenceLabels references;

    public ChangeTable(List<Change> changes, ReferenceLabels references) {
        this.changes = changes;
        this.references = references;
        setClassName("stack");
        references.markNew(references.schema(), changes);
        showFrom(0);
    }

    private void showFrom(int first) {
        int end = Math.min(changes.size(), first + AT_A_TIME);
        List<Change> some = changes.subList(first, end);
        some.stream()
                .collect(Collectors.groupingBy(Change::objectClass))
                .forEach((name, its) -> references.schema().find(name).ifPresent(dataClass -> {
                    references.loadOwn(dataClass, its.stream().map(Change::id).toList());
                    references.load(
                            dataClass,
                            its.stream()
                                    .flatMap(change -> Stream.of(change.before(), change.after()))
                                    .toList());
                }));
        some.forEach(change -> add(
                table(change, ChangeLabels.of(references, references.schema().find(change.objectClass())))));
        if (end < changes.size()) add(Components.more(changes.size() - end, () -> showFrom(end)));
    }

    public static String titleOf(Change change, ReferenceLabels references) {
        return "%s %s “%s”"
                .formatted(
                        Texts.label(change.op()),
                        change.objectClass(),
                        ChangeLabels.of(references, references.schema().find(change.objectClass()))
                                .nameOf(change));
    }

    private static Div table(Change change, ChangeLabels labels) {
        boolean isUpdate = change.before().isObject() && change.after().isObject();
        JsonNode object = change.object();
        var table = new Element("table")
                .appendChild(new Element("caption")
                        .setAttribute("title", labels.references().idOf(change.key()))
                        .setText(titleOf(change, labels.references())));
        object.forEachEntry((name, value) -> {
            boolean differs = isUpdate && !Json.same(change.before().path(name).missingAs(Json.NULL), value);
            if (name.equals("id") || (value.isNull() && !differs)) return;
            var cell = new Element("td");
            if (differs)
                cell.appendChild(
                        new Element("del")
                                .appendChild(labels.value(name, change.before(), object)
                                        .getElement()),
                        new Icon("arrow-right").getElement());
            cell.appendChild(new Element(differs ? "ins" : "span")
                    .appendChild(labels.value(name, object, change.before()).getElement()));
            if (change.added().contains(name))
                cell.appendChild(span(
                                "caption",
                                " (adds %s to whatever it is by then)".formatted(Json.spliced(change.amount(name))))
                        .getElement());
            table.appendChild(new Element("tr")
                    .appendChild(new Element("th").setAttribute("scope", "row").setText(name), cell));
        });
        Div frame = div("table change");
        frame.getElement().appendChild(table);
        return frame;
    }
}
