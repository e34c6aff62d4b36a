package dev.sluice.ui;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.ErrorParameter;
import com.vaadin.flow.router.HasErrorParameter;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.ParentLayout;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.server.HttpStatusCode;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Failure;
import jakarta.annotation.security.PermitAll;

/** Shown in place of a screen that can't be opened, such as for a flow that is gone. */
@ParentLayout(Shell.class)
@PermitAll
@PageTitle("Sluice")
public class FailureView extends Div implements HasErrorParameter<Failure> {
    @Override
    public int setErrorParameter(BeforeEnterEvent event, ErrorParameter<Failure> parameter) {
        setClassName("screen");
        removeAll();
        add(Components.empty(
                "search-x",
                "This can't be opened",
                parameter.getException().inWords(),
                new RouterLink("Go to the start page", FlowsView.class)));
        return HttpStatusCode.NOT_FOUND.getCode();
    }
}
