package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.Audit;
import dev.sluice.access.Secrets;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.model.Model;
import dev.sluice.monitor.Storage;
import dev.sluice.plugin.Plugins;
import dev.sluice.policy.Allowances;
import dev.sluice.policy.Rules;
import dev.sluice.policy.Spending;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.uses.Resource;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shapes;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

@Route("settings")
@PageTitle("Settings · Sluice")
@PermitAll
public class SettingsView extends Div implements BeforeEnterObserver {
    private final Services services;

    public SettingsView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        show(Components.queryParameter(event, "tab"));
    }

    private void show(String wanted) {
        List<String> names = services.caller().isAdmin()
                ? List.of(
                        "models",
                        "apps",
                        "mail",
                        "connections",
                        "databases",
                        "secrets",
                        "values",
                        "users",
                        "rules",
                        "allowances",
                        "usage",
                        "audit",
                        "plugins",
                        "storage",
                        "installation",
                        "account")
                : services.caller().builds()
                        ? List.of("account", "usage", "databases", "values")
                        : List.of("account", "usage");
        String tab = names.contains(wanted) ? wanted : names.getFirst();
        Div tabs = div("tabs wrap");
        for (String name : names) {
            tabs.add(Components.markCurrent(
                    Components.pressable(
                            "tab",
                            () -> {
                                Components.rememberInUrl("settings", Map.of("tab", name));
                                show(name);
                            },
                            new Span(name.equals("plugins") ? "Plug-ins" : Texts.label(name))),
                    name.equals(tab)));
        }

        Runnable refresh = () -> show(tab);
        removeAll();
        add(
                div("bar", new H1("Settings"), tabs),
                div(
                        "scroll",
                        switch (tab) {
                            case "models" -> models(refresh);
                            case "secrets" ->
                                services.secretPages().create(false, refresh).page();
                            case "connections" ->
                                services.connectionsPage().create(refresh).page();
                            case "values" -> services.valuesPage().create(refresh);
                            case "apps" -> services.appsPage().create(refresh).page();
                            case "mail" -> services.mailPage().create(refresh).page();
                            case "databases" -> services.databasesPage().create();
                            case "rules" ->
                                new RulesPage(services.currentUser(), services.rules(), services.drafts(), refresh)
                                        .page();
                            case "allowances" ->
                                new AllowancesPage(
                                                services.currentUser(),
                                                services.allowances(),
                                                services.catalog(),
                                                refresh)
                                        .page();
                            case "usage" -> new UsagePage(services.currentUser(), services.spending());
                            case "plugins" -> new PluginsPage(services.caller(), services.plugins()).page();
                            case "storage" -> new StoragePage(services.caller(), services.storage());
                            case "installation" -> services.installationPage().create(refresh);
                            case "audit" -> new AuditPage(services.currentUser(), services.audit());
                            case "users" -> services.userPages().create(refresh).everyone();
                            default -> services.userPages().create(refresh).account();
                        }));
    }

    static Div page(String title, String about, Component action, Stream<? extends Component> entries) {
        return div(
                "page",
                div("row", Components.heading(title, about), action),
                div("list", entries.toArray(Component[]::new)));
    }

    private Div models(Runnable refresh) {
        List<String> secrets = Named.names(services.secrets().list(services.caller(), false));
        return page(
                "Models",
                "Flows refer to a model by its name, so you can change what is behind it at any time.",
                primary("Connect a model", "plus", () -> services.modelDialog().open(null, refresh)),
                services.catalog().snapshot().models().values().stream().map(model -> {
                    Div entry = div(
                            "entry",
                            Components.tile("cpu", false),
                            Components.titled(
                                    model.name(),
                                    services.catalog()
                                            .snapshot()
                                            .unreadable(BundlePart.MODEL, model.name())
                                            .map(stored -> Places.detail(Model.class, stored))
                                            .orElseGet(() -> model.isScripted()
                                                    ? "Plays back a script, whatever it is asked"
                                                    : whereIs(model))));
                    if (model.ownedByInstallation()) entry.add(chip("", "lock", "Stays here"));
                    if (model.isScripted()) entry.add(chip("warning", "scroll-text", "Scripted"));
                    if (model.apiKeySecret() != null && !secrets.contains(model.apiKeySecret()))
                        entry.add(chip("danger", "key-round", "Its key is missing"));
                    entry.add(iconButton(
                            "Edit " + model.name(),
                            "pencil",
                            () -> services.modelDialog().open(model, refresh)));
                    entry.add(services.removal()
                            .deleteButton(
                                    new Resource.ConnectedModel(model.name()),
                                    model.name(),
                                    "This is refused while a published flow uses it.",
                                    () -> services.publisher().deleteModel(services.caller(), model.name()),
                                    refresh));
                    return entry;
                }));
    }

    private String whereIs(Model written) {
        Model model = services.catalog().snapshot().model(written.name()).orElse(written);
        return model.caption() + " at " + (model.envNames().isEmpty() ? model.url("") : model.baseUrl());
    }

    static <T> Select<T> choice(String label, List<T> items, T chosen, Function<T, String> words) {
        Select<T> select = Components.select(label, items, chosen, _ -> {});
        select.setLabel(label);
        select.setItemLabelGenerator(words::apply);
        select.setWidthFull();
        return select;
    }

    /** With the label and the help that the record declares. */
    static TextField field(Class<?> record, String key, String value) {
        Setting setting = Shapes.settings(record).stream()
                .filter(one -> one.key().equals(key))
                .findFirst()
                .orElseThrow();
        return Components.textField(setting.label(), value, setting.help());
    }

    static NativeButton deleteButton(String name, String consequence, Runnable delete, Runnable refresh) {
        return iconButton(
                "Delete " + name,
                "trash",
                () -> Modal.confirm("Delete %s?".formatted(name), consequence, "Delete", () -> {
                    delete.run();
                    refresh.run();
                }));
    }

    @SpringComponent
    record Services(
            CurrentUser currentUser,
            Rules rules,
            Allowances allowances,
            Spending spending,
            Drafts drafts,
            Catalog catalog,
            Audit audit,
            Secrets secrets,
            Publisher publisher,
            InstallationPage.Factory installationPage,
            Plugins plugins,
            Storage storage,
            SecretPages.Factory secretPages,
            ValuesPage.Factory valuesPage,
            ConnectionsPage.Factory connectionsPage,
            AppsPage.Factory appsPage,
            MailPage.Factory mailPage,
            DatabasesPage.Factory databasesPage,
            UserPages.Factory userPages,
            ModelDialog.Factory modelDialog,
            RemovalDialog removal)
            implements ScreenServices {}
}
