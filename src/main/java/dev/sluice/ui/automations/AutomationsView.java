package dev.sluice.ui.automations;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Drafts;
import dev.sluice.trigger.Automations;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import jakarta.annotation.security.PermitAll;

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
        add(new AutomationList(services, Components.inUrl(event, "flow")));
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Automations automations) implements ScreenServices {}
}
