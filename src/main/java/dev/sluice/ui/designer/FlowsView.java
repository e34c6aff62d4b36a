package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouteAlias;
import com.vaadin.flow.router.RouteParameters;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.publish.Examples;
import dev.sluice.model.Model;
import dev.sluice.ui.chats.NewAgentDialog;
import dev.sluice.ui.home.HomeView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.ShareDialog;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.settings.ModelDialog;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Route("flows")
@RouteAlias("")
@PageTitle("Flows · Sluice")
@PermitAll
public class FlowsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public FlowsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        User caller = services.caller();
        if (!HomeView.designs(caller, services.drafts())) {
            // A forward would be a second navigation in the browser, which a quick click can collide with.
            event.rerouteTo(HomeView.class);
            return;
        }
        List<StoredFlow> flows = services.drafts().list(caller);
        Div list = div("list");
        Sharing.Scope scope = ShareDialog.scopeIn(event);
        var searched = new AtomicReference<>("");
        Consumer<String> find = text -> {
            searched.set(text);
            list.removeAll();
            Components.addInParts(
                    list,
                    flows.stream()
                            .filter(flow -> scope.has(flow, caller) && mentions(flow, text))
                            .toList(),
                    this::entry);
            if (list.getComponentCount() == 0 && !flows.isEmpty())
                list.add(div("entry caption", new Span("No flow matches.")));
        };
        find.accept(Components.queryParameter(event, "search"));
        Div bar = div("bar wrap", new H1("Flows"), div("grow"));
        if (!flows.isEmpty()) {
            bar.addComponentAtIndex(
                    1,
                    ShareDialog.scopes(
                            scope,
                            chosen -> UI.getCurrent()
                                    .navigate(FlowsView.class, QueryParameters.of("scope", chosen.toString()))));
            bar.add(
                    Components.search(
                            "Search flows", "Search flows", Components.queryParameter(event, "search"), text -> {
                                Components.rememberInUrl("flows", Map.of("search", text, "scope", scope.toString()));
                                find.accept(text);
                            }),
                    button(
                            "Export",
                            "download",
                            () -> ExportDialog.of(services.exports(), caller, null)
                                    .open()));
        }
        if (!flows.isEmpty() && services.promoteDialog().isOffered())
            bar.add(button("Promote", "arrow-up-right", services.promoteDialog()::open));
        if (flows.stream().anyMatch(flow -> flow.project() != null))
            bar.add(button(
                    "Projects",
                    "folder-git-2",
                    () -> services.projectDialogs()
                            .showAll(searched.get(), () -> UI.getCurrent().refreshCurrentRoute(false))));
        if (caller.builds())
            bar.add(
                    button(
                            "Import",
                            "upload",
                            () -> services.bundleDialog()
                                    .open(() -> UI.getCurrent().refreshCurrentRoute(false))),
                    button(
                            "Import an API",
                            "plug",
                            () -> services.openApiDialog().create().open()),
                    button("New agent", "bot", () -> services.newAgentDialog().open()),
                    flows.isEmpty()
                            ? button("New flow", "plus", this::askName)
                            : primary("New flow", "plus", this::askName));
        Div page = div("page");
        if (flows.isEmpty()) {
            page.add(Components.empty(
                    "workflow",
                    "No flows yet",
                    "A flow wires agents to your data. Draw one, try it, and publish it as an endpoint."));
        }
        page.add(list);
        if (caller.isAdmin())
            page.add(
                    firstSteps(),
                    new ExampleGallery(
                            services.currentUser(), services.examples(), services.catalog(), flows.isEmpty()));
        removeAll();
        add(bar, div("scroll", page));
    }

    private Component firstSteps() {
        Div steps = div("list");
        if (services.catalog().snapshot().models().values().stream().allMatch(Model::isScripted)) {
            steps.add(div(
                    "entry",
                    Components.tile("cpu", false),
                    Components.titled("Connect a model", "OpenAI, Anthropic, Gemini, Ollama or any compatible server."),
                    button(
                            "Connect a model",
                            "",
                            () -> services.modelDialog()
                                    .open(null, () -> UI.getCurrent().refreshCurrentRoute(false)))));
        }
        return steps;
    }

    /** In its project's name, in its own name, label or description, or in an action's or a trigger's. */
    private static boolean mentions(StoredFlow flow, String text) {
        if (flow.project() != null && Texts.fold(flow.project()).contains(Texts.fold(text))) return true;
        JsonNode actions = flow.draft().path("actions");
        return Stream.of(
                        Stream.of(flow.draft()),
                        actions.valueStream(),
                        actions.valueStream()
                                .flatMap(action -> action.path("triggers").valueStream()))
                .flatMap(parts -> parts)
                .flatMap(part -> Stream.of("name", "label", "description", "path")
                        .map(key -> part.path(key).stringValue("")))
                .anyMatch(words -> Texts.fold(words).contains(Texts.fold(text)));
    }

    private Component entry(StoredFlow flow) {
        var link = new RouterLink(DesignerView.class, new RouteParameters("flow", flow.name()));
        link.setClassName("entry");
        String actions = Texts.count(flow.draft().path("actions").size(), "action");
        link.add(
                Components.tile("workflow", false),
                Components.titled(flow.name(), flow.draft().path("description").stringValue(actions)));
        if (flow.owners().stream()
                .noneMatch(owner -> services.users().get(owner).active()))
            link.add(chip("warning", "user-x", "No active owner"));
        else if (!flow.isOwnedBy(services.caller()))
            link.add(span("caption clip", String.join(", ", Sharing.ownersOf(flow, services.users()))));
        if (flow.project() != null) link.add(chip("accent", "folder-git-2", Texts.shorten(flow.project(), 24)));
        if (flow.isRetired()) link.add(chip("", "archive", "Retired"));
        else if (flow.hasUnpublishedChanges(services.catalog().snapshot())) link.add(chip("", "pencil", "Draft"));
        if (flow.outage(services.catalog().snapshot()).isPresent())
            link.add(chip("danger", "circle-x", "Out of service"));
        else if (flow.version() != null)
            link.add(chip("success", "circle-check", "v%d is live".formatted(flow.version())));
        link.add(new TimeLabel(flow.updatedAt(), "caption"));
        return link;
    }

    private void askName() {
        TextField name = Components.textField("Name", "", "Letters, digits and _, such as refunds.");
        new Modal("New flow", name)
                .withAction(
                        "Create",
                        () -> DesignerView.open(services.drafts()
                                .create(
                                        services.caller(),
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
        JsonEdits.put(flow, "/name", Json.of(name));
        JsonEdits.put(flow, "/actions/0/triggers/0/path", Json.of(name));
        return flow;
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Drafts drafts,
            Exports exports,
            Examples examples,
            Catalog catalog,
            Users users,
            BundleDialog.Factory bundleDialog,
            PromoteDialog.Factory promoteDialog,
            ProjectDialogs projectDialogs,
            OpenApiDialog.Factory openApiDialog,
            NewAgentDialog newAgentDialog,
            ModelDialog.Factory modelDialog)
            implements ScreenServices {}
}
