package dev.sluice.ui.automations;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.trigger.Automation;
import dev.sluice.trigger.Automations;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Named;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every trigger that the user may see, kept up to date. */
@Route("automations")
@PageTitle("Automations · Sluice")
@PermitAll
public class AutomationsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public AutomationsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static RouterLink link(String flow) {
        var link = new RouterLink("See its state", AutomationsView.class);
        link.setQueryParameters(QueryParameters.of("flow", flow));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new AutomationList(Components.queryParameter(event, "flow")));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class AutomationList extends Div {
        private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);
        private static final String ALL = "";

        private final List<AutomationRow> rows = new ArrayList<>();
        private final Div list = div("list");
        private final Div none = Components.empty(
                "zap",
                "No automations",
                "A trigger starts an action by itself: on a schedule, when data changes, or when its address is called. Add one in the designer, with the + beside Triggers.");
        private final Div off = Components.notice(
                "warning",
                "power-off",
                "This installation's automations are off, so only endpoints and Run now start runs. An admin can turn them on under Settings, Installation.");
        private volatile String flow;

        AutomationList(String chosen) {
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
            add(
                    div("bar", new H1("Automations"), div("grow"), flows),
                    div("scroll", div("page wide", off, none, list)));
            show(load(caller));
            Supplier<User> user = services.currentUser().lookup();
            BackgroundTask.poll(POLL_INTERVAL, this, () -> load(user.get()), this::show);
        }

        private List<Automation> load(User caller) {
            return services.automations().list(caller, flow.isEmpty() ? null : flow);
        }

        private void show(List<Automation> all) {
            none.setVisible(all.isEmpty());
            off.setVisible(all.stream().anyMatch(Automation::installationOff));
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

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Automations automations) implements ScreenServices {}
}
