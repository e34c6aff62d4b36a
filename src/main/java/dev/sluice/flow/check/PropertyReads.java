package dev.sluice.flow.check;

import dev.sluice.flow.CallGraph;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.script.Code;
import dev.sluice.script.CodeAnalysis;
import dev.sluice.script.StaticType;
import dev.sluice.script.StaticTypes;
import dev.sluice.script.Template;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Checks the properties that a binding or code reads, and follows those that are renamed. One that doesn't exist would read as null. */
record PropertyReads(Check check, CheckResults findings, String place) {
    /** The value with the new names in its bindings. */
    JsonNode follow(JsonNode template) {
        return Template.rewriting(template, expression -> follow(expression.source(), expression.analysis(types())));
    }

    String follow(Code code) {
        return follow(code.body(), CodeAnalysis.of(code, types()));
    }

    private Function<String, StaticType> types() {
        return new NameTypes(check, findings, place)::of;
    }

    private String follow(String source, CodeAnalysis analysis) {
        if (analysis.testsDecimal())
            findings.mistakes()
                    .add(
                            place,
                            "What $decimal gives is an object, so it is always true as a condition and === never finds it equal. Compare it with ==, !=, < or >, as in $decimal(x) != 0.");
        Rule.unknownFunction(analysis, types().apply(Rule.CALL))
                .ifPresent(mistake -> findings.mistakes().add(place, mistake));
        Map<CodeAnalysis.Read, String> newNames = new HashMap<>();
        for (CodeAnalysis.Read read : analysis.reads().reversed()) {
            Optional<String> renamed = newName(read);
            if (renamed.isPresent()) newNames.put(read, renamed.get());
            else if (read.owner().equals(StaticTypes.UNKNOWN)) checkUncertain(read.name(), analysis);
            else read.mistake().ifPresent(mistake -> findings.mistakes().add(place, mistake));
        }
        return analysis.renaming(source, newNames);
    }

    private Optional<String> newName(CodeAnalysis.Read read) {
        return read.start() >= 0
                        && read.owner() instanceof StaticType.Declared object
                        && object.objectClass() != null
                        && !object.properties().containsKey(read.name())
                ? Optional.ofNullable(check.renames()
                        .properties()
                        .getOrDefault(object.objectClass(), Map.of())
                        .get(read.name()))
                : Optional.empty();
    }

    /** The name is read from a value that only a run can tell. */
    private void checkUncertain(String name, CodeAnalysis analysis) {
        check.renames().properties().forEach((objectClass, renamed) -> {
            String to = renamed.get(name);
            if (to != null
                    && analysis.reads().stream()
                            .noneMatch(other -> other.owner().equals(StaticTypes.UNKNOWN)
                                    && other.name().equals(to))
                    && canGet(objectClass))
                findings.uncertain()
                        .add(
                                place,
                                "This reads %1$s from a value that may be a %2$s, where it would be null as it becomes %3$s. Change it to %3$s in the same bundle, or first to read both, as in x.%3$s ?? x.%1$s."
                                        .formatted(name, objectClass, to));
        });
        check.renames().removed().forEach((objectClass, removed) -> {
            if (removed.contains(name) && canGet(objectClass))
                findings.uncertain()
                        .add(
                                place,
                                "This reads %s from a value that may be a %s, which loses that property. Take it out here first."
                                        .formatted(name, objectClass));
        });
    }

    private boolean canGet(String objectClass) {
        return CallGraph.around(check.context()).stream()
                .flatMap(action -> Shapes.all(ClassRef.class, action.action()))
                .anyMatch(used -> check.renames()
                        .classes()
                        .getOrDefault(used.name(), used.name())
                        .equals(objectClass));
    }
}
