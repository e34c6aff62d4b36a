package dev.sluice.ui.settings;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.flow.approval.Rule;
import dev.sluice.policy.Rules;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The installation's rules, after those that agents have proposed. */
record RulesPage(CurrentUser currentUser, Rules rules, Drafts drafts, Runnable refresh) {
    private static final String EVERY_FLOW = "";

    Div page() {
        return SettingsView.page(
                "Rules",
                "Each looks at agents' tool calls before they run, whatever the flow says. A rule for one tool can also be set on that tool.",
                primary("Add a rule", "plus", () -> editor(null).open()),
                rules.list(currentUser.get()).stream()
                        .sorted(Comparator.comparing(rule -> rule.proposedIn() == null))
                        .map(this::entry));
    }

    private Div entry(Rules.Listed rule) {
        Div words = div(
                "words",
                span(
                        "strong",
                        "%s %s %s"
                                .formatted(
                                        Texts.label(rule.effect().toString()),
                                        rule.tool().equals("*") ? "any tool" : rule.tool(),
                                        rule.flow() == null ? "in every flow" : "in " + rule.flow())),
                span("code wrap", rule.when()),
                caption(requireNonNullElse(rule.message(), "")));
        if (!rule.recentlyCalled() && !rule.tool().equals("*"))
            words.add(warning("No recent run has called %s. Check its spelling.".formatted(rule.tool())));
        if (!rule.vacantRoles().isEmpty())
            words.add(warning("Nobody has the role %s.".formatted(String.join(" or ", rule.vacantRoles()))));
        Div entry = div(
                "entry",
                Components.tile(
                        switch (rule.effect()) {
                            case BLOCK -> "ban";
                            case ASK -> "user-check";
                            case TAG -> "tag";
                        },
                        false),
                words);
        UUID run = rule.proposedIn();
        if (run != null) {
            words.add(div("row", chip("warning", "bot", "Proposed"), caption(requireNonNullElse(rule.reason(), ""))));
            entry.add(
                    RunsView.link("Its run", run),
                    button("Reject", "", thenRefresh(rules -> rules.delete(currentUser.get(), rule.id()))),
                    button("Accept", "check", thenRefresh(rules -> rules.accept(currentUser.get(), rule.id()))));
        }
        entry.add(iconButton("Edit the rule", "pencil", () -> Modal.edit(() -> stored(rule.id()), this::editor)));
        if (run == null)
            entry.add(SettingsView.deleteButton(
                    "the rule",
                    "It stops holding at once.",
                    () -> rules.delete(currentUser.get(), rule.id()),
                    refresh));
        return entry;
    }

    private static Div warning(String text) {
        return div("row", new Icon("triangle-exclamation-point", "warning"), caption(text));
    }

    private Runnable thenRefresh(Consumer<Rules> change) {
        return () -> {
            change.accept(rules);
            refresh.run();
        };
    }

    private Optional<Rules.Listed> stored(UUID id) {
        return rules.list(currentUser.get()).stream()
                .filter(rule -> rule.id().equals(id))
                .findFirst()
                .map(Rules.Listed::withoutWarnings);
    }

    private Modal editor(Rules.@Nullable Listed known) {
        Rules.Listed was = requireNonNullElse(
                known,
                new Rules.Listed(
                        new UUID(0, 0), null, "", "", Rule.Effect.ASK, null, List.of(), null, null, false, List.of()));
        Select<Rule.Effect> effect =
                SettingsView.choice("Effect", List.of(Rule.Effect.values()), was.effect(), one -> switch (one) {
                    case BLOCK -> "Block the call";
                    case ASK -> "Ask a person";
                    case TAG -> "Tag it in the run log";
                });
        Select<String> flow = SettingsView.choice(
                "In",
                Stream.concat(Stream.of(EVERY_FLOW), Named.names(drafts.list(currentUser.get())).stream())
                        .toList(),
                requireNonNullElse(was.flow(), EVERY_FLOW),
                name -> name.isEmpty() ? "Every flow" : name);
        TextField tool = SettingsView.field(GeneralRule.class, "tool", was.tool());
        List<String> called = rules.recentFunctions(currentUser.get());
        if (!called.isEmpty())
            tool.setHelperText("%s Recently called: %s"
                    .formatted(tool.getHelperText(), Texts.shorten(String.join(", ", called), 300)));
        TextField when = SettingsView.field(GeneralRule.class, "when", was.when());
        when.setPlaceholder("Always");
        TextField message = SettingsView.field(GeneralRule.class, "message", requireNonNullElse(was.message(), ""));
        TextField approvers = SettingsView.field(GeneralRule.class, "approvers", String.join(", ", was.approvers()));
        approvers.setVisible(was.effect() == Rule.Effect.ASK);
        effect.addValueChangeListener(change -> approvers.setVisible(change.getValue() == Rule.Effect.ASK));
        return new Modal(known == null ? "Add a rule" : "Edit the rule", effect, tool, flow, when, message, approvers)
                .withAction(was.proposedIn() == null ? "Save" : "Save and accept", thenRefresh(rules -> {
                    var given = new Rules.NewRule(
                            flow.getValue().isEmpty() ? null : flow.getValue(),
                            new GeneralRule(
                                    tool.getValue().strip(),
                                    GeneralRule.condition(when.getValue()),
                                    effect.getValue(),
                                    message.isEmpty() ? null : message.getValue(),
                                    approvers.isVisible() ? Texts.words(approvers.getValue()) : List.of()));
                    if (known == null) rules.add(currentUser.get(), given);
                    else rules.replace(currentUser.get(), known.id(), given);
                }));
    }
}
