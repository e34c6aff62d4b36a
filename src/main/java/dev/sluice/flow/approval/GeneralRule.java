package dev.sluice.flow.approval;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Users;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Flat;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** A rule that is kept outside the flows, so that no builder can take it away. */
public record GeneralRule(
        @Help("The name of a function, where * stands for any text, such as refund or persist_*.") @Default("*")
        String tool,

        @Help("Sees $call, $user and $now, such as {{ $call.input.amount > 500 }}.") @Default("{{ true }}")
        String when,

        Rule.Effect effect,

        @Help("What the model is told, what the person is asked, or the tag.") @Nullable
        String message,

        @Help("The roles that ask asks. With none, the caller decides.")
        List<String> approvers) {
    public static final List<String> NAMES = List.of(Rule.CALL, "$user", "$now");
    private static final int MAX_LENGTH = 2_000;

    /** Puts braces around a typed condition, unless it has them. */
    public static String condition(String typed) {
        String text = typed.isBlank() ? "true" : typed.strip();
        return text.startsWith("{{") ? text : "{{ %s }}".formatted(text);
    }

    public boolean covers(String function) {
        return PatternMatchUtils.simpleMatchIgnoreCase(tool, function);
    }

    public boolean hasWildcard() {
        return tool.contains("*");
    }

    public Rule rule() {
        return Shapes.read(
                Rule.class,
                Json.object().put("when", when).put("effect", effect.toString()).put("message", message));
    }

    public GeneralRule checked() {
        var problems = new Problems();
        if (!tool.matches("[\\p{L}\\p{M}\\p{N}_*]{1,200}"))
            problems.add("/tool", "tool is the name of one function, where * stands for any text.");
        if (!when.strip().equals(when) || !when.startsWith("{{") || !when.endsWith("}}"))
            problems.add("/when", "when is one condition in braces, such as {{ $call.input.amount > 500 }}.");
        Map.of("when", when, "message", requireNonNullElse(message, "")).forEach((key, text) -> {
            if (text.length() > MAX_LENGTH)
                problems.add("/" + key, "%s can be at most %s.".formatted(key, Texts.count(MAX_LENGTH, "character")));
            else Template.check(Json.of(text), "/" + key, NAMES, problems);
        });
        Users.checkWords(approvers, "/approvers", problems);
        problems.throwAs(Failure.VALIDATION);
        return this;
    }

    @Override
    public String toString() {
        return "%s %s when %s".formatted(effect, tool, when);
    }

    /**
     * A rule as a run applies it.
     *
     * @param arguments if its pattern covers several functions, all the arguments that any of them has in the published flows
     */
    public record RuleInForce(@Flat GeneralRule rule, List<String> arguments) {}
}
