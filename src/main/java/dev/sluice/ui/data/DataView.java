package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.knowledge.Skills;
import dev.sluice.ui.batches.BatchDialog;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ListAndDetail;
import dev.sluice.ui.kit.ScreenLink;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.ShareDialog;
import dev.sluice.ui.knowledge.KnowledgeDialog;
import dev.sluice.ui.knowledge.MemoryPage;
import dev.sluice.ui.knowledge.SkillsPage;
import dev.sluice.ui.settings.DatabasesPage;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.Places;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;

@Route("data")
@PageTitle("Data · Sluice")
@PermitAll
public class DataView extends Div implements BeforeEnterObserver {
    /** A page that is listed under the classes. Its key starts with $, so that no class can have the same name. */
    private record Section(String key, String icon, String title, String about, Supplier<Component> page) {}

    private final Services services;
    private Sharing.Scope scope = Sharing.Scope.ALL;

    public DataView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static ScreenLink link(String objectClass) {
        return new ScreenLink(objectClass, "data?class=" + UriUtils.encodeQueryParam(objectClass, UTF_8));
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        scope = ShareDialog.scopeIn(event);
        String name = Components.queryParameter(event, "class");
        show(
                name,
                () -> new Criteria(
                        listIn(event, "filter"),
                        listIn(event, "sort"),
                        Components.queryParameter(event, "search").strip()),
                !name.isEmpty());
    }

    private static JsonNode listIn(BeforeEnterEvent event, String name) {
        String text = Components.queryParameter(event, name);
        return text.isEmpty() ? Json.array() : Json.parse(text);
    }

    private void open(String name) {
        open(name, !name.isEmpty());
    }

    private void open(String name, boolean isChosen) {
        rememberInUrl(name, Criteria.ALL);
        show(name, () -> Criteria.ALL, isChosen);
    }

    private void rememberInUrl(String name, Criteria criteria) {
        Components.rememberInUrl(
                "data",
                Map.of(
                        "class",
                        name,
                        "scope",
                        scope == Sharing.Scope.ALL ? "" : scope.toString(),
                        "filter",
                        criteria.filter().isEmpty() ? "" : Json.text(criteria.filter()),
                        "sort",
                        criteria.sort().isEmpty() ? "" : Json.text(criteria.sort()),
                        "search",
                        criteria.fullText()));
    }

    private List<Section> sectionsFor(User caller) {
        var memory = new Section(
                "$Memory", "brain", "Memory", "What agents remember", () -> new MemoryPage(services.memory()));
        var skills = new Section(
                "$Skill",
                "graduation-cap",
                "Skills",
                "What agents know how to do",
                () -> new SkillsPage(services.currentUser(), services.skills()));
        var databases = new Section(
                "$Databases",
                "database",
                "Databases",
                "Make classes of your own tables",
                () -> div("scroll", services.databasesPage().create()));
        return caller.builds() ? List.of(databases, memory, skills) : List.of(memory);
    }

    /** @param isChosen whether a phone shows its page, and not the list */
    private void show(String wanted, Supplier<Criteria> criteria, boolean isChosen) {
        User caller = services.caller();
        List<DataClass> classes = services.catalog().snapshot().schema().classes().stream()
                .filter(dataClass -> scope == Sharing.Scope.ALL
                        ? DataGate.isKnownTo(caller, dataClass)
                        : scope.has(dataClass, caller))
                .toList();
        List<Section> sections = sectionsFor(caller);
        Optional<Section> section =
                sections.stream().filter(one -> one.key().equals(wanted)).findFirst();
        Optional<DataClass> shown = Named.find(classes, wanted)
                .or(() -> classes.stream().findFirst())
                .filter(_ -> section.isEmpty());
        Runnable addClass = () -> ClassDialog.open(services, null, this::open);
        Div bar = div("bar", new H1("Data"), div("grow"));
        if (caller.builds()) bar.add(button("New class", "plus", addClass));
        Div list = div("scroll");
        if (classes.isEmpty()) list.add(span("entry caption", "No classes to show"));
        for (DataClass dataClass : classes) {
            String size = dataClass.definition().properties().size()
                    + (dataClass.definition().properties().size() == 1 ? " property" : " properties")
                    + dataClass.database().map(" · in %s"::formatted).orElse("");
            list.add(Components.markCurrent(
                    Components.pressable(
                            "entry",
                            () -> open(dataClass.name()),
                            new Icon("table-2"),
                            Components.titled(dataClass.name(), size)),
                    shown.equals(Optional.of(dataClass))));
        }
        Div side = div(
                "side",
                bar,
                div("scopes", ShareDialog.scopes(scope, chosen -> {
                    scope = chosen;
                    open(wanted, false);
                })),
                list,
                div(
                        "shelves",
                        sections.stream()
                                .map(one -> Components.markCurrent(
                                        Components.pressable(
                                                "entry",
                                                () -> open(one.key()),
                                                new Icon(one.icon()),
                                                Components.titled(one.title(), one.about())),
                                        section.equals(Optional.of(one))))
                                .toArray(Component[]::new)));
        Component page = section.map(one -> one.page().get())
                .or(() -> shown.map(
                        dataClass -> page(dataClass, dataClass.name().equals(wanted) ? criteria : () -> Criteria.ALL)))
                .orElseGet(() -> caller.builds()
                        ? Components.empty(
                                "database",
                                scope == Sharing.Scope.ALL ? "No classes yet" : "No classes in this list",
                                "A class is a kind of object, such as Ticket, with typed properties and rules for who may see which.",
                                primary("Add a class", "plus", addClass),
                                button("Use your own database", "", () -> open("$Databases")))
                        : Components.empty(
                                "database",
                                "No classes to show",
                                "Classes that you have been given access to will show here."));
        var split = new ListAndDetail("All data", side, page);
        if (isChosen) split.showDetail();
        removeAll();
        add(split);
    }

    private Component page(DataClass dataClass, Supplier<Criteria> criteria) {
        Unreadable stored = services.catalog()
                .snapshot()
                .unreadable(BundlePart.CLASS, dataClass.name())
                .orElse(null);
        if (stored == null)
            return new ObjectsPage(
                    services, dataClass, criteria, changed -> rememberInUrl(dataClass.name(), changed), this::open);
        Div page = Components.empty(
                "circle-x",
                dataClass.name() + " can't be read",
                dataClass.isOpenTo(services.caller()) ? Places.detail(ObjectClass.class, stored) : stored.message());
        if (dataClass.isEditedBy(services.caller()))
            page.add(button("Edit the class", "pencil", () -> ClassDialog.open(services, dataClass, this::open)));
        return page;
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Skills skills,
            Catalog catalog,
            Publisher publisher,
            DataGate data,
            ExternalDatabases databases,
            DatabasesPage.Factory databasesPage,
            MemoryPage.Services memory,
            ReferenceLabels.Factory labels,
            KnowledgeDialog knowledgeDialog,
            ShareDialog shareDialog,
            BatchDialog.Factory batchDialog)
            implements ScreenServices {}
}
