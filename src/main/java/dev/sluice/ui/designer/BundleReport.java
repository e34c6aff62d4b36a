package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.BundlePart;
import java.util.ArrayList;
import java.util.List;

/** What an import did. Its preview shows the accounts and the warnings in the same way. */
final class BundleReport {
    private static final int MOST_WARNINGS = 20;

    private BundleReport() {}

    static Div accounts(List<ApplyResult.NewAccount> accounts) {
        return BundleEntries.list(accounts, account -> {
            Div words = div(
                    "words",
                    div(
                            "row wrap",
                            new Icon("bot"),
                            span("wrap grow", account.name()),
                            caption(account.roles().isEmpty() ? "No role yet" : roles(account.roles()))));
            if (account.withheld() != null)
                words.add(span(
                        "caption wrap",
                        "It gets no role that is in use here already: %s. To give it one, open Settings, Users."
                                .formatted(String.join(", ", account.withheld()))));
            return div("entry", words);
        });
    }

    private static String roles(List<String> roles) {
        return (roles.size() == 1 ? "Role: " : "Roles: ") + String.join(", ", roles);
    }

    static List<Component> warnings(ApplyResult result) {
        List<Component> notices = new ArrayList<>();
        result.warnings().stream()
                .limit(MOST_WARNINGS)
                .forEach(warning ->
                        notices.add(Components.notice("warning", "triangle-exclamation-point", warning.message())));
        if (result.warnings().size() > MOST_WARNINGS)
            notices.add(caption("And %,d more, which the designer lists."
                    .formatted(result.warnings().size() - MOST_WARNINGS)));
        return notices;
    }

    static void open(ApplyResult applied) {
        var modal = new Modal(
                "Imported",
                applied.changes().isEmpty()
                        ? caption("No model, class or flow was changed.")
                        : BundleEntries.list(
                                applied.changes(),
                                change -> div(
                                        "entry",
                                        BundleEntries.icon(change.kind()),
                                        span("wrap grow", change.name()),
                                        caption(
                                                switch (change.op()) {
                                                    case CREATE ->
                                                        change.kind() == BundlePart.FLOW ? "Published" : "Added";
                                                    case UPDATE ->
                                                        change.kind() == BundlePart.FLOW ? "Published" : "Changed";
                                                    case DRAFT -> "Saved as a draft";
                                                }))));
        if (applied.accounts() != null)
            modal.body().add(caption("New service accounts:"), accounts(applied.accounts()));
        modal.body().add(warnings(applied));
        modal.wide().closable().open();
    }
}
