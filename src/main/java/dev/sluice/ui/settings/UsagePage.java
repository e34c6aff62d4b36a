package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.policy.Spending;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Formats;
import dev.sluice.value.Texts;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What models have used in a month, beside the budgets. */
final class UsagePage extends Div {
    private static final int MONTHS = 24;

    private final CurrentUser currentUser;
    private final Spending spending;
    private final Div report = div("stack");

    UsagePage(CurrentUser currentUser, Spending spending) {
        this.currentUser = currentUser;
        this.spending = spending;
        setClassName("page");
        Select<YearMonth> month = Components.select(
                "Month",
                IntStream.range(0, MONTHS)
                        .mapToObj(Spending.thisMonth()::minusMonths)
                        .toList(),
                Spending.thisMonth(),
                this::show);
        month.setItemLabelGenerator(DateTimeFormatter.ofPattern("MMMM yyyy", Locale.ENGLISH)::format);
        add(
                div(
                        "row",
                        Components.heading(
                                "Usage",
                                (currentUser.get().isAdmin()
                                                ? "Of everyone"
                                                : "Of your runs, and of the flows that you edit")
                                        + ". A month begins at midnight UTC."),
                        month),
                report);
        show(Spending.thisMonth());
    }

    private void show(YearMonth month) {
        Spending.Report used = spending.report(currentUser.get(), month);
        report.removeAll();
        if (used.users().isEmpty())
            report.add(Components.empty(
                    "coins",
                    "No model was used",
                    "Tokens and cost show here by user, flow and model. They stay when runs are deleted."));
        else
            report.add(span(
                    "strong",
                    "%s and %s in all"
                            .formatted(
                                    Formats.money(used.total().cost()),
                                    Texts.count(used.total().tokens(), "token"))));
        table("Users", "User", used.users());
        table("Flows, with what they called", "Flow", used.flows());
        table("Models", "Model", used.models());
    }

    private void table(String title, String subject, List<Spending.Line> lines) {
        if (lines.isEmpty()) return;
        int columns = lines.stream().anyMatch(line -> line.budget() != null) ? 5 : 4;
        report.add(Components.table(
                title,
                List.of(subject, "Input tokens", "Output tokens", "Cost", "Budget")
                        .subList(0, columns),
                lines.stream()
                        .map(line -> List.of(
                                        line.name(),
                                        Formats.number(line.inputTokens()),
                                        Formats.number(line.outputTokens()),
                                        Formats.money(line.cost()),
                                        requireNonNullElse(line.budget(), "") + (line.spent() ? " (used up)" : ""))
                                .subList(0, columns))
                        .toList()));
    }
}
