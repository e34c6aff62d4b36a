package dev.sluice.ui.databases;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.ui.chats.NewAgentDialog;
import dev.sluice.ui.data.DataView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.ScreenLink;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.value.Problem;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import org.springframework.web.util.UriUtils;

/** From a connected database's tables to classes: choose, review, and then open them or chat with them. */
@Route("data/databases/:name")
@PageTitle("Tables · Sluice")
@PermitAll
public class TablesView extends Div implements BeforeEnterObserver {
    private final Services services;

    public TablesView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    public static String address(String database) {
        return "data/databases/" + UriUtils.encodePathSegment(database, UTF_8);
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        ExternalDatabases.Listed database = services.databases()
                .get(services.caller(), event.getRouteParameters().get("name").orElseThrow());
        removeAll();
        add(new Steps(database));
    }

    /** Made anew on each navigation. Detaching the old one stops its background work. */
    private final class Steps extends Div {
        private final String database;
        private final Div main = div("screen");

        Steps(ExternalDatabases.Listed listed) {
            database = listed.name();
            setClassName("screen tables");
            add(
                    div(
                            "bar",
                            div(
                                    "row crumbs",
                                    new ScreenLink("Databases", "data?class=$Databases"),
                                    new Span("/"),
                                    new H1(database)),
                            listed.writable() ? chip("warning", "pencil", "Writable") : chip("", "lock", "Read only")),
                    main);
            readTables();
        }

        private void show(Component step) {
            main.removeAll();
            main.add(step);
        }

        private LoadingPanel loading(Component wayOut) {
            var panel = new LoadingPanel(_ -> List.of(wayOut));
            show(div("scroll", div("page", panel)));
            return panel;
        }

        private void readTables() {
            User caller = services.caller();
            loading(new ScreenLink("Open the databases", "data?class=$Databases"))
                    .load(
                            "Reading its tables",
                            () -> services.databases().tables(caller, database),
                            tables -> show(new TableList(services, database, tables, this::review)));
        }

        private void review(TableList list) {
            User caller = services.caller();
            List<String> wanted = list.ticked();
            Runnable back = () -> show(list);
            loading(button("Back", "", back))
                    .load(
                            "Making classes of them",
                            () -> {
                                Schema schema = services.catalog().snapshot().schema();
                                return Map.entry(
                                        schema, services.databases().classes(caller, database, wanted, schema));
                            },
                            made -> show(new ClassReview(
                                    services,
                                    made.getValue(),
                                    made.getKey(),
                                    back,
                                    () -> review(list),
                                    this::showSaved)));
        }

        private void showSaved(List<String> classes, List<Problem> warnings) {
            Div list = div("list");
            Components.addInParts(
                    list,
                    classes,
                    name -> div("entry", Components.tile("table-2", false), div("words", DataView.link(name))));
            Div page = div(
                    "page",
                    div(
                            "row",
                            Components.heading(
                                    classes.size() == 1
                                            ? "The class is ready"
                                            : "%,d classes are ready".formatted(classes.size()),
                                    "Only admins and a class's owners reach its objects until you give it permissions. Open one to see its rows."),
                            primary(
                                    "Chat with these tables",
                                    "message-square",
                                    () -> services.newAgent().openOn(database, classes))));
            warnings.stream()
                    .limit(20)
                    .forEach(warning ->
                            page.add(Components.notice("warning", "triangle-exclamation-point", warning.message())));
            page.add(list, div("", button("Choose more tables", "", this::readTables)));
            show(div("scroll", page));
        }
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            ExternalDatabases databases,
            Catalog catalog,
            Publisher publisher,
            NewAgentDialog newAgent)
            implements ScreenServices {}
}
