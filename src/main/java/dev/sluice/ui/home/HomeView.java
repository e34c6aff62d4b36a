package dev.sluice.ui.home;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.router.BeforeEnterEvent;
import com.vaadin.flow.router.BeforeEnterObserver;
import com.vaadin.flow.router.PageTitle;
import com.vaadin.flow.router.QueryParameters;
import com.vaadin.flow.router.Route;
import com.vaadin.flow.router.RouterLink;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.trigger.form.FormAccess;
import dev.sluice.ui.chats.ChatsView;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ScreenServices;
import jakarta.annotation.security.PermitAll;
import java.util.List;
import java.util.Optional;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;
import org.jspecify.annotations.Nullable;

/** The forms and the chats that the user may use. */
@Route("home")
@PageTitle("Home · Sluice")
@PermitAll
public class HomeView extends Div implements BeforeEnterObserver {
    private final Services services;

    public HomeView(Services services) {
        this.services = services;
        setClassName("screen");
    }

    /** Whether they have anything to do with the designer: they build, or a flow is shared with them. */
    public static boolean designs(User user, Drafts drafts) {
        return user.builds() || !drafts.flowsWhere(flow -> flow.isOpenTo(user)).isEmpty();
    }

    @Override
    public void beforeEnter(BeforeEnterEvent event) {
        // A form that needs a sign-in has sent them here for that.
        Optional<FormAccess.PublishedForm> wanted = services.forms().find(Components.queryParameter(event, "form"));
        if (wanted.isPresent()) {
            String query = Components.queryParameter(event, "with");
            event.getUI()
                    .getPage()
                    .executeJs(
                            "location.replace($0)",
                            wanted.get().trigger().address() + (query.isEmpty() ? "" : "?" + query));
            return;
        }
        List<Component> forms = services.forms().formsOf(services.caller()).stream()
                .map(HomeView::entry)
                .toList();
        List<Component> chats = services.chats().chatsOf(services.caller()).stream()
                .map(HomeView::entry)
                .toList();
        Div page = div("page", section("Forms", forms), section("Chats", chats));
        if (forms.isEmpty() && chats.isEmpty())
            page.add(Components.empty(
                    "house", "Nothing here yet", "The forms and chats that one of your roles may use will show here."));
        removeAll();
        add(div("bar", new H1("Home")), div("scroll", page));
    }

    private static Div section(String title, List<Component> entries) {
        Div list = div("list");
        Components.addInParts(list, entries, entry -> entry);
        Div section = div("stack", new H2(title), list);
        section.setVisible(!entries.isEmpty());
        return section;
    }

    private static Component entry(FormAccess.PublishedForm form) {
        var link = new Anchor(form.trigger().address());
        link.setRouterIgnore(true);
        link.setClassName("entry");
        link.add(
                Components.tile("clipboard-list", false),
                Components.titled(form.title(), firstLine(form.trigger().introduction())));
        return link;
    }

    private static Component entry(Chat chat) {
        var link = new RouterLink(ChatsView.class);
        link.setQueryParameters(QueryParameters.of("chat", chat.trigger().name()));
        link.setClassName("entry");
        link.add(
                Components.tile("messages-square", false),
                Components.titled(
                        chat.trigger().shownName(), firstLine(chat.trigger().greeting())));
        return link;
    }

    private static String firstLine(@Nullable String markdown) {
        return markdown == null
                ? ""
                : TextContentRenderer.builder()
                        .build()
                        .render(Parser.builder().build().parse(markdown))
                        .lines()
                        .findFirst()
                        .orElse("");
    }

    @SpringComponent
    record Services(CurrentUser currentUser, FormAccess forms, ChatAccess chats) implements ScreenServices {}
}
