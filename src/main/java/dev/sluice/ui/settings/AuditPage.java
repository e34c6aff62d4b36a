package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.access.Audit;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The audit log, the newest first. */
final class AuditPage extends Div {
    private static final int PAGE = 100;

    private final CurrentUser currentUser;
    private final Audit audit;
    private final Div list = div("list");
    private final Div foot = div("row");
    private String action = "";
    private String search = "";

    AuditPage(CurrentUser currentUser, Audit audit) {
        this.currentUser = currentUser;
        this.audit = audit;
        setClassName("page wide");
        Select<String> about = Components.select(
                "About",
                Stream.concat(
                                Stream.of(""),
                                Stream.of(Audit.Action.values())
                                        .map(one -> one.toString().replaceFirst("s?\\..*", "")))
                        .distinct()
                        .toList(),
                "",
                chosen -> {
                    action = chosen;
                    show(null);
                });
        about.setItemLabelGenerator(
                word -> word.isEmpty() ? "Everything" : word.equals("signin") ? "Sign-in" : Texts.label(word));
        add(
                div(
                        "row",
                        Components.heading("Audit log", "Who did what. Nobody can change it here."),
                        Components.search("Search the audit log", "User, name or id", "", text -> {
                            search = text;
                            show(null);
                        }),
                        about),
                list,
                foot);
        show(null);
    }

    private void show(@Nullable String after) {
        Page<Audit.Entry> page = audit.list(currentUser.get(), action, search, after, PAGE);
        if (after == null) list.removeAll();
        page.items()
                .forEach(entry -> list.add(div(
                        "entry audit",
                        new TimeLabel(entry.at(), "caption").withSeconds(),
                        span("strong clip", entry.user()),
                        span("code", entry.action()),
                        div("words", span("wrap", entry.subject()), span("caption wrap", entry.detail())))));
        foot.removeAll();
        if (list.getComponentCount() == 0) foot.add(caption("Nothing matches."));
        if (page.next() != null) foot.add(Components.linkButton("Show older", "", () -> show(page.next())));
    }
}
