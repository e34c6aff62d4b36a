package dev.sluice.ui.automations;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Components;
import jakarta.annotation.security.PermitAll;

@Route("automations")
@PageTitle("Automations · Sluice")
@PermitAll
public class AutomationsView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public AutomationsView(Backend backend) {
        this.backend = backend;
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
        add(new AutomationList(backend, Components.inUrl(event, "flow")));
    }
}
