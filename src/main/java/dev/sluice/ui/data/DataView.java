package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.primary;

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
import dev.sluice.data.classes.ClassTable;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.ShareDialog;
import dev.sluice.value.Named;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.Optional;

@Route("data")
@PageTitle("Data · Sluice")
@PermitAll
public class DataView extends Div implements BeforeEnterObserver {
    private final Backend backend;
    private Sharing.Scope scope = Sharing.Scope.ALL;

    public DataView(Backend backend) {
        this.backend = backend;
        setClassName("screen split");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        scope = ShareDialog.scopeIn(event);
        show(Kit.inUrl(event, "class"));
    }

    private void open(String name) {
        Kit.rememberInUrl("data", Map.of("class", name, "scope", scope == Sharing.Scope.ALL ? "" : scope.toString()));
        show(name);
    }

    private void show(String wanted) {
        User caller = backend.caller();
        List<ClassTable> classes = backend.library().schema().classes().stream()
                .filter(table ->
                        scope == Sharing.Scope.ALL ? DataGate.isKnownTo(caller, table) : scope.has(table, caller))
                .toList();
        Optional<ClassTable> shown =
                Named.find(classes, wanted).or(() -> classes.stream().findFirst());
        Runnable addClass = () -> ClassDialog.open(backend, null, this::open);
        Div bar = div("bar", new H1("Data"), div("grow"));
        if (caller.builds()) bar.add(button("New class", "plus", addClass));
        Div list = div("scroll");
        for (ClassTable table : classes) {
            String size = table.definition().properties().size()
                    + (table.definition().properties().size() == 1 ? " property" : " properties");
            list.add(Kit.current(
                    Kit.pressable(
                            "entry", () -> open(table.name()), new Icon("table-2"), Kit.words(table.name(), size)),
                    shown.equals(Optional.of(table))));
        }
        removeAll();
        add(div(
                "side",
                bar,
                div("scopes", ShareDialog.scopes(scope, chosen -> {
                    scope = chosen;
                    open(wanted);
                })),
                list));
        add(shown.<Component>map(table -> new ObjectsPage(backend, table, this::open))
                .orElseGet(() -> caller.builds()
                        ? Kit.empty(
                                "database",
                                scope == Sharing.Scope.ALL ? "No classes yet" : "No classes in this list",
                                "A class is a kind of object, such as Ticket, with typed properties and rules for who may see which.",
                                primary("Add a class", "plus", addClass))
                        : Kit.empty(
                                "database",
                                "No classes to show",
                                "Classes that one of your roles has direct access to will show here.")));
    }
}
