package dev.sluice.ui;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.ErrorParameter;
import com.vaadin.flow.router.HasErrorParameter;
import com.vaadin.flow.router.NotFoundException;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.kit.Components;
import jakarta.annotation.security.PermitAll;

/** What an address that leads nowhere shows. */
@PermitAll
@com.vaadin.flow.router.ParentLayout(Shell.class)
public class NotFoundView extends Div implements HasErrorParameter<NotFoundException> {
    @Override
    public int setErrorParameter(BeforeEnterEvent event, ErrorParameter<NotFoundException> error) {
        setClassName("screen");
        removeAll();
        add(Components.empty(
                "signpost",
                "There is no page at this address",
                "A run is at /runs?run= and its id.",
                new RouterLink("Go to the start page", FlowsView.class)));
        return 404;
    }
}
