package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.details.Details;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.edit.Difference;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Shows what an apply would do, or did. It reads the API's answer, so it can show another installation's too. */
public final class PlanView extends Div {
    private static final int MOST_NOTICES = 20;

    /** @param answer of an apply or a rollback: its result, or the problem that it was refused with */
    public PlanView(JsonNode answer) {
        this(answer, _ -> true);
        JsonNode plan = planIn(answer);
        if (plan.has("planId") && plan.path("changes").isEmpty())
            addComponentAsFirst(caption("No model, class or flow changes."));
    }

    /** @param shown which of the changes, where the others are shown elsewhere */
    PlanView(JsonNode answer, Predicate<JsonNode> shown) {
        setClassName("stack plan");
        JsonNode plan = planIn(answer);
        Set<String> told = new HashSet<>();
        Stream.of("missing", "losses").forEach(list -> plan.path(list).forEach(one -> told.add(text(one, "message"))));

        if (!plan.has("changes")) add(Components.notice("danger", "circle-exclamation-point", text(answer, "detail")));
        notices(
                "danger",
                "circle-exclamation-point",
                plan.path("refusals")
                        .valueStream()
                        .filter(one -> one.has("option") || !told.contains(text(one, "message"))));
        section("Missing", plan.path("missing").valueStream(), PlanView::missing);
        section("Changes", plan.path("changes").valueStream().filter(shown), PlanView::change);
        section("Left out", plan.path("leftOut").valueStream().filter(shown), PlanView::change);
        section("Losses", plan.path("losses").valueStream(), loss -> entry("trash", text(loss, "message")));
        section("Kept", plan.path("kept").valueStream(), kept -> entry("lock", text(kept, "message")));
        section("New service accounts", plan.path("accounts").valueStream(), PlanView::account);
        List<JsonNode> tests = plan.path("tests")
                .valueStream()
                .sorted(Comparator.comparing(PlanView::hasPassed))
                .toList();
        section(
                "Tests: %d of %d pass"
                        .formatted(tests.stream().filter(PlanView::hasPassed).count(), tests.size()),
                tests.stream(),
                PlanView::test);
        notices(
                "warning",
                "triangle-exclamation-point",
                plan.path("warnings").valueStream().filter(one -> !told.contains(text(one, "message"))));
        if (plan.has("refusals") && !plan.has("planId"))
            add(caption("Tests and stored values are checked once that is mended."));
    }

    /** The plan itself, which a refusal has inside it. */
    public static JsonNode planIn(JsonNode answer) {
        return answer.has("plan") ? answer.get("plan") : answer;
    }

    private static String text(JsonNode object, String key) {
        return object.path(key).stringValue("");
    }

    private static String joined(JsonNode list) {
        return Texts.shorten(list.valueStream().map(Json::spliced).collect(Collectors.joining(", ")), 500);
    }

    private void section(String title, Stream<JsonNode> items, Function<JsonNode, Component> row) {
        List<JsonNode> all = items.toList();
        if (!all.isEmpty()) add(span("strong", title), BundleEntries.list(all, row));
    }

    private void notices(String tone, String icon, Stream<JsonNode> problems) {
        List<String> messages = problems.map(
                        one -> (text(one, "path").isEmpty() ? "" : text(one, "path") + ": ") + text(one, "message"))
                .toList();
        messages.stream().limit(MOST_NOTICES).forEach(message -> add(Components.notice(tone, icon, message)));
        if (messages.size() > MOST_NOTICES) add(caption("And %,d more.".formatted(messages.size() - MOST_NOTICES)));
    }

    private static Div entry(String icon, String text) {
        return div("entry", new Icon(icon), span("wrap grow", text));
    }

    private static Div entry(Icon icon, String title, Component mark, String detail) {
        Div words = div("words", div("row wrap", icon, span("wrap grow", title), mark));
        if (!detail.isEmpty()) words.add(span("caption wrap", detail));
        return div("entry", words);
    }

    private static Div missing(JsonNode missing) {
        String users =
                missing.path("usedBy").isEmpty() ? "" : " Used by the %s.".formatted(joined(missing.path("usedBy")));
        return entry(
                new Icon("plug"),
                text(missing, "name"),
                chip("danger", "circle-x", "Missing"),
                text(missing, "message") + users);
    }

    private static Div account(JsonNode account) {
        return entry(
                new Icon("bot"),
                text(account, "name"),
                caption(
                        account.path("roles").isEmpty()
                                ? "No role yet"
                                : (account.path("roles").size() == 1 ? "Role: " : "Roles: ")
                                        + joined(account.path("roles"))),
                account.path("withheld").isEmpty()
                        ? ""
                        : "It gets no role that is in use already: %s. To give it one, open Settings, Users."
                                .formatted(joined(account.path("withheld"))));
    }

    private static boolean hasPassed(JsonNode test) {
        return test.path("passed").booleanValue(false);
    }

    private static Div test(JsonNode test) {
        return entry(
                new Icon("flask-conical"),
                text(test, "flow") + ": " + text(test, "name"),
                hasPassed(test) ? chip("success", "circle-check", "Passes") : chip("danger", "circle-x", "Fails"),
                text(test, "message"));
    }

    private static Div change(JsonNode change) {
        return change(
                text(change, "kind"),
                span("wrap grow", text(change, "name")),
                mark(change),
                change.path("differences"));
    }

    static Span mark(JsonNode change) {
        return switch (text(change, "op")) {
            case "create" -> chip("success", "plus", "New");
            case "retire" -> chip("danger", "archive", "Retired");
            case "restore" -> chip("success", "rotate-ccw", "Restored");
            case "draft" -> {
                if (!change.has("differences")) yield chip("success", "plus", "New");
                yield change.get("differences").isEmpty() ? caption("No change") : chip("", "pencil", "As a draft");
            }
            default -> chip("warning", "pencil", "Changed");
        };
    }

    static Div change(String kind, Component name, Component mark, JsonNode differences) {
        Div words = div("words", div("row wrap", BundleEntries.icon(kind), name, mark));
        if (!differences.isEmpty()) {
            var details = new Details(
                    Texts.count(differences.size(), "difference"),
                    DifferenceList.of(
                            differences.valueStream().map(PlanView::difference).toList(), null));
            details.setOpened(differences.size() <= 3);
            words.add(details);
        }
        return div("entry", words);
    }

    private static Difference difference(JsonNode json) {
        return new Difference(
                Stream.of(Difference.How.values())
                        .filter(how -> how.toString().equals(text(json, "how")))
                        .findFirst()
                        .orElse(Difference.How.CHANGED),
                text(json, "sort"),
                text(json, "action"),
                text(json, "title"),
                null,
                null,
                json.path("settings")
                        .valueStream()
                        .map(setting -> new Difference.Setting(
                                text(setting, "path"),
                                Problem.fieldAt(text(setting, "path")),
                                setting.path("before").missingAs(Json.NULL),
                                setting.path("after").missingAs(Json.NULL)))
                        .toList());
    }
}
