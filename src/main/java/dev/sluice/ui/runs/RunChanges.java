package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.data.Change;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Value;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a run did to the database. */
final class RunChanges {
    private static final int MOST = 200;

    private RunChanges() {}

    static Component of(List<Change> changes) {
        if (changes.isEmpty())
            return Kit.empty(
                    "database",
                    "No changes to show",
                    "The objects that a run creates, updates or deletes in the database are listed here.");
        Div list = div("scroll stack padded");
        for (Change change : changes.subList(0, Math.min(changes.size(), MOST))) {
            JsonNode shown = change.after().isNull() ? change.before() : change.after();
            list.add(Kit.value(
                    "%s %sd".formatted(change.objectClass(), change.op()),
                    change.id(),
                    new Value(shown, change.before().isNull() ? shown : change.before())));
        }
        if (changes.size() > MOST)
            list.add(caption("And %s more, which the API lists.".formatted(RunHead.number(changes.size() - MOST))));
        return list;
    }
}
