package dev.sluice.ui.runs;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import dev.sluice.ui.kit.Backend;
import jakarta.annotation.security.PermitAll;

@Route("runs/overview")
@PageTitle("Overview · Sluice")
@PermitAll
public class OverviewView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public OverviewView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        removeAll();
        add(new OverviewPage(backend, event));
    }
}
