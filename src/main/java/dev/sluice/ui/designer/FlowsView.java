package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.chip;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteAlias;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.User;
import dev.sluice.catalog.Examples;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.model.Model;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.Time;
import dev.sluice.ui.settings.ModelDialog;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Route("flows")
@RouteAlias("")
@PageTitle("Flows · Sluice")
@PermitAll
public class FlowsView extends Div implements BeforeEnterObserver {
    private final Backend backend;

    public FlowsView(Backend backend) {
        this.backend = backend;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        User caller = backend.caller();
        List<StoredFlow> flows = backend.drafts().list(caller);
        Div bar = div("bar", new H1("Flows"), div("grow"));
        if (caller.builds())
            bar.add(
                    flows.isEmpty()
                            ? button("New flow", "plus", this::askName)
                            : primary("New flow", "plus", this::askName));
        Div page = div("page");
        if (flows.isEmpty()) {
            page.add(Kit.empty(
                    "workflow",
                    "No flows yet",
                    caller.builds()
                            ? "A flow wires agents to your data. Draw one, try it, and publish it as an endpoint."
                            : "Flows that are shared with one of your roles will show here."));
        }
        page.add(div("list", flows.stream().map(this::entry).toArray(Component[]::new)));
        if (caller.isAdmin()) page.add(firstSteps(), examples(flows.isEmpty()));
        removeAll();
        add(bar, div("scroll", page));
    }

    private Component firstSteps() {
        Div steps = div("list");
        if (backend.library().models().values().stream().allMatch(Model::isScripted)) {
            steps.add(div(
                    "entry",
                    Kit.tile("cpu", false),
                    Kit.words("Connect a model", "OpenAI, Anthropic, Gemini, Ollama or any compatible server."),
                    button(
                            "Connect a model",
                            "",
                            () -> ModelDialog.open(
                                    backend, null, () -> UI.getCurrent().refreshCurrentRoute(false)))));
        }
        return steps;
    }

    private Component examples(boolean isFirstStart) {
        Div list = div("list");
        for (Examples.Example example : backend.examples().list()) {
            if (!example.available()) continue;
            Runnable add = () -> {
                backend.examples().add(backend.caller(), example.name());
                DesignerView.open(example.name());
            };
            boolean suggested = isFirstStart && list.getComponentCount() == 0;
            NativeButton button = suggested ? primary("Add the example", "", add) : button("Add the example", "", add);
            button.setAriaLabel("Add the example " + example.label());
            list.add(div(
                    "entry", Kit.tile("bot", suggested), Kit.words(example.label(), example.description()), button));
        }
        Div section = div(
                "stack",
                div(
                        "words",
                        new H2("Examples"),
                        caption(
                                "Each runs at once on a scripted model, through the real interpreter, tools and database.")),
                list);
        section.setVisible(list.getComponentCount() > 0);
        return section;
    }

    private Component entry(StoredFlow flow) {
        var link = new RouterLink(DesignerView.class, new RouteParameters("flow", flow.name()));
        link.setClassName("entry");
        String actions = Texts.count(flow.draft().path("actions").size(), "action");
        link.add(
                Kit.tile("workflow", false),
                Kit.words(flow.name(), flow.draft().path("description").stringValue(actions)));
        if (flow.hasUnpublishedChanges(backend.library())) link.add(chip("", "pencil", "Draft"));
        if (flow.version() != null) link.add(chip("success", "circle-check", "v%d is live".formatted(flow.version())));
        link.add(new Time(flow.updatedAt(), "caption"));
        return link;
    }

    private void askName() {
        TextField name = Kit.textField("Name", "", "Letters, digits and _, such as refunds.");
        new Modal("New flow", name)
                .offering(
                        "Create",
                        () -> DesignerView.open(backend.drafts()
                                .create(
                                        backend.caller(),
                                        starter(name.getValue().strip()))
                                .stored()
                                .name()))
                .open();
    }

    /** A message in and a reply out, at an endpoint: what most flows begin as. */
    private static JsonNode starter(String name) {
        JsonNode flow = Json.parse("""
                { "name": "", "actions": [{
                    "name": "main",
                    "triggers": [{ "type": "http", "auth": { "type": "key" } }],
                    "params": [{ "name": "message", "type": "string", "required": true }],
                    "variables": [{ "name": "reply", "type": "string" }],
                    "returns": ["reply"] }] }""");
        Json.put(flow, "/name", Json.of(name));
        Json.put(flow, "/actions/0/triggers/0/path", Json.of(name));
        return flow;
    }
}
