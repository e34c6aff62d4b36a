package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import dev.sluice.access.User;
import dev.sluice.catalog.Sharing;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.DataClass;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ShareDialog;
import dev.sluice.ui.recall.MemoryPage;
import dev.sluice.ui.recall.SkillsPage;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

@Route("data")
@PageTitle("Data · Sluice")
@PermitAll
public class DataView extends Div implements BeforeEnterObserver {
    /** What agents keep, beside the classes. No class's name has a $. */
    private record Section(String key, String icon, String title, String about, Function<Backend, Component> page) {
        static final Section MEMORY =
                new Section("$Memory", "brain", "Memory", "What agents remember", MemoryPage::new);
        static final Section SKILLS =
                new Section("$Skill", "graduation-cap", "Skills", "What agents know how to do", SkillsPage::new);

        static List<Section> allFor(User caller) {
            return caller.builds() ? List.of(MEMORY, SKILLS) : List.of(MEMORY);
        }
    }

    private final Backend backend;
    private Sharing.Scope scope = Sharing.Scope.ALL;

    public DataView(Backend backend) {
        this.backend = backend;
        setClassName("screen split");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        scope = ShareDialog.scopeIn(event);
        show(Components.inUrl(event, "class"));
    }

    private void open(String name) {
        Components.rememberInUrl(
                "data", Map.of("class", name, "scope", scope == Sharing.Scope.ALL ? "" : scope.toString()));
        show(name);
    }

    private void show(String wanted) {
        User caller = backend.caller();
        List<DataClass> classes = backend.snapshot().schema().classes().stream()
                .filter(dataClass -> scope == Sharing.Scope.ALL
                        ? DataGate.isKnownTo(caller, dataClass)
                        : scope.has(dataClass, caller))
                .toList();
        Optional<Section> shelf = Section.allFor(caller).stream()
                .filter(one -> one.key().equals(wanted))
                .findFirst();
        Optional<DataClass> shown = Named.find(classes, wanted)
                .or(() -> classes.stream().findFirst())
                .filter(_ -> shelf.isEmpty());
        Runnable addClass = () -> ClassDialog.open(backend, null, this::open);
        Div bar = div("bar", new H1("Data"), div("grow"));
        if (caller.builds()) bar.add(button("New class", "plus", addClass));
        Div list = div("scroll");
        for (DataClass dataClass : classes) {
            String size = dataClass.definition().properties().size()
                    + (dataClass.definition().properties().size() == 1 ? " property" : " properties");
            list.add(Components.current(
                    Components.pressable(
                            "entry",
                            () -> open(dataClass.name()),
                            new Icon("table-2"),
                            Components.words(dataClass.name(), size)),
                    shown.equals(Optional.of(dataClass))));
        }
        removeAll();
        add(div(
                "side",
                bar,
                div("scopes", ShareDialog.scopes(scope, chosen -> {
                    scope = chosen;
                    open(wanted);
                })),
                list,
                div(
                        "shelves",
                        Section.allFor(caller).stream()
                                .map(one -> Components.current(
                                        Components.pressable(
                                                "entry",
                                                () -> open(one.key()),
                                                new Icon(one.icon()),
                                                Components.words(one.title(), one.about())),
                                        shelf.equals(Optional.of(one))))
                                .toArray(Component[]::new))));
        add(shelf.map(one -> one.page().apply(backend))
                .or(() -> shown.map(dataClass -> page(dataClass)))
                .orElseGet(() -> caller.builds()
                        ? Components.empty(
                                "database",
                                scope == Sharing.Scope.ALL ? "No classes yet" : "No classes in this list",
                                "A class is a kind of object, such as Ticket, with typed properties and rules for who may see which.",
                                primary("Add a class", "plus", addClass))
                        : Components.empty(
                                "database",
                                "No classes to show",
                                "Classes that one of your roles has direct access to will show here.")));
    }

    private Component page(DataClass dataClass) {
        Unreadable stored = backend.snapshot()
                .unreadable(BundlePart.CLASS, dataClass.name())
                .orElse(null);
        if (stored == null) return new ObjectsPage(backend, dataClass, this::open);
        Div page = Components.empty(
                "circle-x",
                dataClass.name() + " can't be read",
                dataClass.isOpenTo(backend.caller()) ? stored.detail() : stored.message());
        if (dataClass.isEditedBy(backend.caller()))
            page.add(button("Edit the class", "pencil", () -> ClassDialog.open(backend, dataClass, this::open)));
        return page;
    }
}
