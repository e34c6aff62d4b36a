package dev.sluice.ui.runs;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.TimeZones;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.run.Runs;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import jakarta.annotation.security.PermitAll;

@Route("runs/overview")
@PageTitle("Overview · Sluice")
@PermitAll
public class OverviewView extends Div implements BeforeEnterObserver {
    private final Services services;

    public OverviewView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new OverviewPage(services, event));
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Catalog catalog, TimeZones zones, Runs runs)
            implements ScreenServices {}
}
