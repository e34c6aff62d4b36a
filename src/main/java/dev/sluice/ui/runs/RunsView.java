package dev.sluice.ui.runs;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Drafts;
import dev.sluice.run.Runs;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import jakarta.annotation.security.PermitAll;
import java.util.UUID;

@Route("runs")
@PageTitle("Runs · Sluice")
@PermitAll
public class RunsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public RunsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static RouterLink link(String label, UUID run) {
        return link(label, "run", run);
    }

    /** @param by what the id is of: a run, or the parent, automation or object whose runs are listed */
    public static RouterLink link(String label, String by, UUID id) {
        var link = new RouterLink(label, RunsView.class);
        link.setQueryParameters(QueryParameters.of(by, id.toString()));
        return link;
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new RunBrowser(services, event));
    }

    @SpringComponent
    record Services(CurrentUser currentUser, Drafts drafts, Runs runs, RunPage.Factory runPages)
            implements ScreenServices {}
}
