package dev.sluice.flow.check;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.guard.Rule;
import dev.sluice.flow.local.Locals;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks the plain paths that lead into an object whose parts are known: a data source's, a loop's item, or a call's input. */
record Paths(Check check, Findings findings) {

    /** Follows a renamed property, and warns of one that the class doesn't have. */
    JsonNode follow(Object part, JsonNode template) {
        return Template.rewriting(template, expression -> expression.rewritingPaths(path -> follow(part, path)));
    }

    String follow(Object part, Expression.Path path) {
        if (path.name().equals(Rule.CALL)) checkInput(part, path.steps());
        Optional<ClassTable> listed = check.context().classOf(path.name());
        int at = listed.isPresent() ? 1 : 0;
        ClassTable table =
                listed.or(() -> itemClass(findings.placeOf(part), path.name())).orElse(null);
        if (table == null
                || path.steps().size() <= at
                || (at == 1 && !path.steps().getFirst().matches("\\d+"))) return path.source();
        String property = path.steps().get(at);
        if (Named.find(table.allProperties(), property).isPresent()) return path.source();
        String renamed = check.renames().of(table).get(property);
        if (renamed != null) return path.withStep(at, renamed);
        check.warning(
                part, "%s has no property %s, so this is always null.".formatted(table.name(), Json.quoted(property)));
        return path.source();
    }

    /** A rule on a misspelt argument never applies, and the call that it should have stopped goes through. */
    private void checkInput(Object part, List<String> steps) {
        if (steps.size() < 2 || !steps.getFirst().equals("input")) return;
        check.callInputs()
                .filter(inputs -> !inputs.contains(steps.get(1)))
                .ifPresent(inputs -> check.warning(
                        part,
                        "No call to this tool has %s, so this is always null. %s"
                                .formatted(Json.quoted(steps.get(1)), Texts.choices(inputs))));
    }

    private Optional<ClassTable> itemClass(String place, String name) {
        if (!check.context().locals().all(Locals::given).contains(name)) return Optional.empty();
        return Json.outwards(place)
                .flatMap(at -> findings.reader().partAt(at, NodeType.class).stream())
                .flatMap(node -> Stream.ofNullable(node.itemsOf().get(name)))
                .filter(list -> !findings.placeOf(list).equals(place))
                .findFirst()
                .flatMap(list -> check.context().classOf(list.toString().replaceAll("^\\{\\{\\s*|\\s*}}$", "")));
    }
}
