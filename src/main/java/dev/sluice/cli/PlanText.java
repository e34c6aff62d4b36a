package dev.sluice.cli;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A plan as lines for a terminal or a log. Each starts with what it is about, so it can be searched for. */
final class PlanText {
    private static final int MOST_DIFFERENCES = 50;
    private static final int LONGEST_VALUE = 160;
    private static final int CONTEXT = 30;

    private PlanText() {}

    /** @param place tells where a JSON Pointer into the bundle is in the user's files */
    static List<String> lines(JsonNode plan, UnaryOperator<String> place) {
        List<String> lines = new ArrayList<>();
        plan.path("changes").forEach(change -> addChange("", change, lines));
        plan.path("leftOut").forEach(change -> addChange("left out: ", change, lines));
        for (JsonNode account : plan.path("accounts")) {
            lines.add("create account " + text(account, "name"));
            for (JsonNode role : account.path("withheld"))
                lines.add("warning: %s doesn't get the role %s, which is in use here already."
                        .formatted(text(account, "name"), role.stringValue()));
        }
        plan.path("kept").forEach(kept -> lines.add("kept: " + text(kept, "message")));
        plan.path("losses").forEach(loss -> lines.add("loss: " + text(loss, "message")));
        for (JsonNode missing : plan.path("missing")) {
            String users =
                    missing.path("usedBy").valueStream().map(Json::spliced).collect(Collectors.joining(", "));
            lines.add("missing: " + text(missing, "message")
                    + (users.isEmpty() ? "" : " Used by the %s.".formatted(Texts.shorten(users, 200))));
        }
        for (JsonNode test : plan.path("tests")) {
            String name = text(test, "flow") + ": " + text(test, "name");
            lines.add(
                    test.path("passed").booleanValue(false)
                            ? "pass  " + name
                            : "FAIL  %s: %s".formatted(name, text(test, "message")));
        }
        Set<String> losses = plan.path("losses")
                .valueStream()
                .map(loss -> text(loss, "message"))
                .collect(Collectors.toSet());
        plan.path("warnings")
                .valueStream()
                .filter(warning -> !losses.contains(text(warning, "message")))
                .forEach(warning -> lines.add("warning: " + RemoteCommand.withOptions(problem(warning, place))));
        // A name or a prompt must not be able to start a line of its own, or to steer the terminal.
        return lines.stream().map(line -> line.replaceAll("\\p{Cc}", " ")).toList();
    }

    static String problem(JsonNode problem, UnaryOperator<String> place) {
        String path = text(problem, "path");
        return (path.isEmpty() ? "" : place.apply(path) + ": ") + text(problem, "message");
    }

    private static void addChange(String prefix, JsonNode change, List<String> lines) {
        lines.add("%s%s %s %s".formatted(prefix, text(change, "op"), text(change, "kind"), text(change, "name")));
        JsonNode differences = change.path("differences");
        differences.valueStream().limit(MOST_DIFFERENCES).forEach(one -> {
            boolean isInAction =
                    !text(one, "action").isEmpty() && !text(one, "sort").equals("action");
            lines.add("  %s %s %s%s"
                    .formatted(
                            text(one, "how"),
                            text(one, "sort"),
                            text(one, "title"),
                            isInAction ? " in " + text(one, "action") : ""));
            one.path("settings").forEach(setting -> lines.add("    " + setting(setting)));
        });
        if (differences.size() > MOST_DIFFERENCES)
            lines.add("  and %d more, which --json lists".formatted(differences.size() - MOST_DIFFERENCES));
    }

    /** A long value is shown from where it begins to differ. */
    private static String setting(JsonNode setting) {
        String before = value(setting.path("before"));
        String after = value(setting.path("after"));
        int[] was = before.codePoints().toArray();
        int[] now = after.codePoints().toArray();
        int start = Math.max(was.length, now.length) <= LONGEST_VALUE
                ? 0
                : Math.max(0, Arrays.mismatch(was, now) - CONTEXT);
        UnaryOperator<String> cut = whole -> (start > 0 ? "…" : "")
                + Texts.shorten(whole.substring(whole.offsetByCodePoints(0, start)), LONGEST_VALUE);
        return "%s: %s -> %s"
                .formatted(text(setting, "path").replaceFirst("^/", ""), cut.apply(before), cut.apply(after));
    }

    private static String value(JsonNode value) {
        return Json.isAbsent(value) ? "not set" : Json.text(value);
    }

    private static String text(JsonNode object, String key) {
        return object.path(key).stringValue("");
    }
}
