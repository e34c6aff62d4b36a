package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Kit.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.data.Change;
import dev.sluice.ui.kit.ChangeTable;
import dev.sluice.ui.kit.Kit;
import java.util.List;

/** What a run did to the database. */
final class RunChanges {

    private RunChanges() {}

    static Component of(List<Change> changes) {
        if (changes.isEmpty())
            return Kit.empty(
                    "database",
                    "No changes to show",
                    "The objects that a run creates, updates or deletes in the database are listed here.");
        Div list = div("scroll padded", new ChangeTable(changes));
        list.getElement().setAttribute("tabindex", "0");
        return list;
    }
}
