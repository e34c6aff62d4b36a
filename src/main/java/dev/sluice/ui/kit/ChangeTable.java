package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.dom.Element;
import dev.sluice.data.Change;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Changes to objects, property by property. A long list is shown a part at a time. */
public final class ChangeTable extends Div {
    private static final int AT_A_TIME = 25;

    private final List<Change> changes;

    public ChangeTable(List<Change> changes) {
        this.changes = changes;
        setClassName("stack");
        showFrom(0);
    }

    private void showFrom(int first) {
        int end = Math.min(changes.size(), first + AT_A_TIME);
        changes.subList(first, end).forEach(change -> add(table(change)));
        if (end < changes.size()) add(Components.more(changes.size() - end, () -> showFrom(end)));
    }

    private static Div table(Change change) {
        boolean isUpdate = change.before().isObject() && change.after().isObject();
        JsonNode object = change.after().isNull() ? change.before() : change.after();
        var table = new Element("table")
                .appendChild(new Element("caption")
                        .setText("%s %s ".formatted(Texts.label(change.op()), change.objectClass()))
                        .appendChild(span("caption code", change.id()).getElement()));
        object.forEachEntry((name, value) -> {
            JsonNode was = change.before().path(name);
            boolean differs = isUpdate && !Json.same(was.missingAs(Json.NULL), value);
            if (name.equals("id") || (value.isNull() && !differs)) return;
            var cell = new Element("td");
            if (differs) cell.appendChild(new Element("del").setText(text(was)), new Icon("arrow-right").getElement());
            cell.appendChild(new Element(differs ? "ins" : "span").setText(text(value)));
            if (change.added().contains(name))
                cell.appendChild(
                        span("caption", " (adds %s to whatever it is by then)".formatted(text(change.amount(name))))
                                .getElement());
            table.appendChild(new Element("tr")
                    .appendChild(new Element("th").setAttribute("scope", "row").setText(name), cell));
        });
        Div frame = div("table change");
        frame.getElement().appendChild(table);
        return frame;
    }

    private static String text(JsonNode value) {
        return Json.isAbsent(value) ? "(empty)" : Json.spliced(value);
    }
}
