package dev.sluice.flow.edit;

import dev.sluice.flow.Node;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.script.Code;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The ways in which a part of a flow can mention a param, a variable or a data source. */
public final class NameUses {
    private NameUses() {}

    /** The part's JSON with the new name in it, if the part itself mentions the old one. */
    static Optional<JsonNode> renamed(Object part, String from, String to) {
        return switch (part) {
            case LocalName name ->
                Optional.of(Json.of(to)).filter(_ -> name.name().equals(from));
            case Binding<?> binding -> inBindings(binding.template(), from, to);
            case Script script ->
                parsed(script)
                        .map(code -> code.renaming(from, to))
                        .filter(text -> !text.equals(script.text()))
                        .map(Json::of);
            default -> Optional.empty();
        };
    }

    static Optional<JsonNode> inBindings(JsonNode value, String from, String to) {
        return Optional.of(Template.rewriting(value, expression -> expression.renaming(from, to)))
                .filter(json -> !json.equals(value));
    }

    /** Every name that is mentioned at any depth. */
    static Set<String> in(Object whole) {
        return Shapes.all(Object.class, whole)
                .flatMap(part -> switch (part) {
                    case LocalName name -> Stream.of(name.name());
                    case Binding<?> binding -> inBindings(binding.template());
                    case Typed declared -> inBindings(Json.of(declared.defaultValue()));
                    case Script script ->
                        parsed(script).stream()
                                .flatMap(code -> code.uses().stream().map(Code.Use::name));
                    default -> Stream.<String>empty();
                })
                .collect(Collectors.toSet());
    }

    /** The names that a node's own settings read, without those of the nodes inside it and the variables that it only sets. */
    public static Set<String> readBy(Node node) {
        return ownParts(node.type())
                .filter(part -> !(part instanceof VariableRef))
                .filter(part -> part instanceof LocalName || part instanceof Binding || part instanceof Script)
                .flatMap(part -> in(part).stream())
                .collect(Collectors.toSet());
    }

    private static Stream<Object> ownParts(Object part) {
        return Stream.concat(
                Stream.of(part),
                Shapes.parts(part).stream()
                        .filter(inner -> !(inner instanceof Node))
                        .flatMap(NameUses::ownParts));
    }

    private static Stream<String> inBindings(JsonNode value) {
        return Template.expressionsIn(value)
                .flatMap(expression -> expression.paths(_ -> true).stream().map(Expression.Path::name));
    }

    /** A draft may have code that is half written. That already has its problem, and is left as it is. */
    private static Optional<Code> parsed(Script script) {
        try {
            return Optional.of(Code.of(script.text()));
        } catch (Failure _) {
            return Optional.empty();
        }
    }
}
