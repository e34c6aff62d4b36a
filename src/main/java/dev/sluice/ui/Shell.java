package dev.sluice.ui;

import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HasElement;
import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Nav;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.Layout;
import com.vaadin.flow.router.RouterLayout;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.security.AuthenticationContext;
import dev.sluice.access.SignIn;
import dev.sluice.access.SignIns;
import dev.sluice.access.ThisInstallation;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.DataGate;
import dev.sluice.notification.Notifications;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.automations.AutomationsView;
import dev.sluice.ui.chats.ChatsView;
import dev.sluice.ui.data.DataView;
import dev.sluice.ui.designer.FlowsView;
import dev.sluice.ui.explorer.ApiView;
import dev.sluice.ui.home.HomeView;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.ui.settings.SettingsView;
import dev.sluice.value.Texts;
import jakarta.annotation.security.PermitAll;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The navigation around every screen. */
@Layout
@PermitAll
public class Shell extends Div implements RouterLayout {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(3);

    public Shell(
            CurrentUser currentUser,
            Approvals approvals,
            Notifications notifications,
            Drafts drafts,
            Catalog catalog,
            TimeZones zones,
            ThisInstallation installation,
            SignIns signIns,
            AuthenticationContext authentication) {
        String name = currentUser.get().name();
        var avatar = new NativeButton(Texts.head(name, 2).toUpperCase(Locale.ROOT));
        avatar.setClassName("avatar");
        avatar.setAriaLabel(avatar.getText() + ", signed in as " + name);
        avatar.setTitle("Signed in as " + name);
        ContextMenu menu = Components.menu(avatar);
        Map.of("system", "Follow the system's theme", "light", "Light theme", "dark", "Dark theme").entrySet().stream()
                .sorted(Map.Entry.<String, String>comparingByKey().reversed())
                .forEach(scheme -> menu.addItem(
                        scheme.getValue(),
                        _ -> getElement()
                                .executeJs(
                                        "localStorage.setItem('sluice.scheme', $0); dispatchEvent(new Event('sluice-scheme'))",
                                        scheme.getKey())));
        menu.addSeparator();
        menu.addItem("Sign out", _ -> authentication.logout());

        RouterLink home = link("Home", "house", HomeView.class);
        RouterLink data = link("Data", "database", DataView.class);
        RouterLink automations = link("Automations", "zap", AutomationsView.class);
        RouterLink api = link("API", "braces", ApiView.class);
        RouterLink settings = link("Settings", "settings", SettingsView.class);
        RouterLink flows = link("Flows", "workflow", FlowsView.class);
        User user = currentUser.get();
        boolean designs = HomeView.designs(user, drafts);
        RouterLink start = designs ? flows : home;
        var inSection = start.getHighlightCondition();
        start.setHighlightCondition(
                (link, event) -> event.getLocation().getPath().isEmpty() || inSection.shouldHighlight(link, event));
        Stream.of(flows, automations, api).forEach(link -> link.setVisible(designs));
        data.setVisible(designs
                || catalog.snapshot().schema().classes().stream()
                        .anyMatch(one -> !one.isBuiltIn() && DataGate.isKnownTo(user, one)));
        var rail = new Nav(
                Assets.logo(),
                home,
                flows,
                link("Chats", "messages-square", ChatsView.class),
                data,
                automations,
                link("Runs", "activity", RunsView.class),
                approvalsLink(approvals, currentUser.lookup()),
                more(
                        designs
                                ? Stream.of(home, data, automations, api, settings)
                                : Stream.of(data, settings).filter(Component::isVisible)),
                div("grow"),
                new NotificationButton(currentUser, notifications),
                api,
                settings,
                avatar);
        rail.setClassName("rail");
        setClassName("shell");
        zones.chosenFor(currentUser.get()).ifPresent(zone -> getElement().setAttribute("data-time-zone", zone.getId()));
        var band = new InstallationBand(installation.profile());
        add(band, rail);
        addAttachListener(_ -> BackgroundTask.poll(POLL_INTERVAL, this, installation::profile, band::show));
        // An open screen keeps getting pushed updates, so it is cleared once its sign-in has ended.
        SignIn signIn = currentUser.signIn();
        addAttachListener(attach -> BackgroundTask.poll(POLL_INTERVAL, this, () -> signIns.isValid(signIn), isValid -> {
            if (!isValid) {
                removeAll();
                attach.getUI().getPage().reload();
            }
        }));
    }

    /** On a phone, this menu takes the place of the links. */
    private static Component more(Stream<RouterLink> links) {
        NativeButton more = Components.pressable("more", () -> {}, new Icon("ellipsis"), new Span("More"));
        ContextMenu menu = Components.menu(more);
        for (RouterLink link : links.toList()) {
            link.addClassName("in-more");
            menu.addItem(
                    link.getElement().getTextRecursively(), _ -> UI.getCurrent().navigate(link.getHref()));
        }
        return more;
    }

    /** The link to the approvals, with a count of those that wait for the user. */
    private static RouterLink approvalsLink(Approvals approvals, Supplier<User> user) {
        RouterLink link = link("Approvals", "user-check", ApprovalsView.class);
        var count = new CountBadge();

        Supplier<Integer> waiting = () -> approvals.count(Approver.of(user.get()));
        count.show(waiting.get());
        link.add(count);
        link.addAttachListener(_ -> BackgroundTask.poll(POLL_INTERVAL, link, waiting, count::show));
        return link;
    }

    private static RouterLink link(String label, String icon, Class<? extends Component> view) {
        var link = new RouterLink(view);
        link.add(new Icon(icon), new Span(label));
        String section = requireNonNull(view.getAnnotation(com.vaadin.flow.router.Route.class))
                .value();
        link.setHighlightCondition(
                (_, event) -> event.getLocation().getFirstSegment().equals(section));
        return link;
    }

    @Override
    public void showRouterLayoutContent(HasElement content) {
        content.getElement().setAttribute("role", "main");
        getElement().appendChild(content.getElement());
    }
}
