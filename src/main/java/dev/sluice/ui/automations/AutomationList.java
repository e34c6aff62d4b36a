package dev.sluice.ui.automations;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.select.Select;
import dev.sluice.access.User;
import dev.sluice.trigger.Automation;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Named;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every trigger that the user may see, kept up to date. */
final class AutomationList extends Div {
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);
    private static final String ALL = "";

    private final AutomationsView.Services services;
    private final List<AutomationRow> rows = new ArrayList<>();
    private final Div list = div("list");
    private final Div none = Components.empty(
            "zap",
            "No automations",
            "A trigger starts an action by itself: on a schedule, when data changes, or when its address is called. Add one in the designer, with the + beside Triggers.");
    private volatile String flow;

    AutomationList(AutomationsView.Services services, String chosen) {
        this.services = services;
        flow = chosen;
        User caller = services.caller();
        Select<String> flows = Components.select(
                "Flow",
                Stream.concat(Stream.of(ALL), Named.names(services.drafts().list(caller)).stream())
                        .toList(),
                flow,
                name -> {
                    flow = name;
                    Components.rememberInUrl("automations", Map.of("flow", name));
                    show(load(caller));
                });
        flows.setItemLabelGenerator(name -> name.isEmpty() ? "All flows" : name);
        setClassName("screen");
        add(div("bar", new H1("Automations"), div("grow"), flows), div("scroll", div("page wide", none, list)));
        show(load(caller));
        Supplier<User> user = services.currentUser().lookup();
        BackgroundTask.every(LOOK_AGAIN, this, () -> load(user.get()), this::show);
    }

    private List<Automation> load(User caller) {
        return services.automations().list(caller, flow.isEmpty() ? null : flow);
    }

    private void show(List<Automation> all) {
        none.setVisible(all.isEmpty());
        while (rows.size() > all.size()) list.remove(rows.removeLast());
        for (int i = 0; i < all.size(); i++) {
            if (i == rows.size()) {
                rows.add(new AutomationRow(services, () -> show(load(services.caller()))));
                list.add(rows.getLast());
            }
            rows.get(i).show(all.get(i));
        }
    }
}
