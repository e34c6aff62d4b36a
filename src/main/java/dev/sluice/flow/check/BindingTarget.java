package dev.sluice.flow.check;

import dev.sluice.script.StaticType;
import dev.sluice.script.StaticTypes;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Shape;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Where a value goes. A binding is refused if the target accepts none of the example values of the binding's type. So the
 * rules that hold at run time decide here too.
 *
 * @param needs such as "count must be a whole number"
 * @param accept throws a failure for a value that doesn't fit
 * @param own further examples to try, which only this target accepts, such as an enum's
 */
public record BindingTarget(String needs, Consumer<JsonNode> accept, List<JsonNode> own) {
    /** An example of each kind of text, with the characters that such text can have. */
    private static final Map<String, String> TEXTS = Map.of(
            "any text", "(?s).*",
            "1", "[\\s\\d.eE+-]*",
            "true", "(?i)[\\struefals]*",
            "2027-03-28", "[\\d-]*",
            "2027-03-28T09:00:00Z", "(?i)[\\dTZ:.+-]*",
            "00000000-0000-0000-0000-000000000000", "[\\p{XDigit}-]*");

    public static BindingTarget of(Typed declared, ValueType.Spelling spelling) {
        // Whether a schema holds depends on the value, and no example can stand for that.
        var type = new ValueType(
                declared.type(),
                declared.list(),
                declared.values(),
                null,
                null,
                declared.valueType().anyKey());
        String one = declared.type() == Type.ENUM
                ? "one of " + String.join(", ", declared.values())
                : declared.type().description();
        return new BindingTarget(
                "%s must be %s"
                        .formatted(declared.name(), declared.list() ? "a list whose items are each " + one : one),
                value -> type.accept(value, spelling),
                declared.values().stream().map(Json::of).toList());
    }

    static Optional<BindingTarget> of(Binding<?> binding) {
        return Optional.ofNullable(
                        switch (binding.shape()) {
                            case Shape.Flag _ -> "true or false";
                            case Shape.Numeric _ -> "a number in its range";
                            case Shape.Choice choice ->
                                "one of " + String.join(", ", choice.options().keySet());
                            case Shape.ListOf _ -> "a list";
                            default -> null;
                        })
                .map(needs -> new BindingTarget(
                        "%s must be %s".formatted(binding.setting(), needs), binding::accept, own(binding.shape())));
    }

    private static List<JsonNode> own(Shape shape) {
        return switch (shape) {
            case Shape.Numeric(var _, Range range)
            when range != null -> List.of(Json.of(BigDecimal.valueOf(range.max())));
            case Shape.Choice choice ->
                choice.options().keySet().stream().map(Json::of).toList();
            case Shape.ListOf list -> own(list.item());
            default -> List.of();
        };
    }

    /** For a setting that takes any value of one kind. */
    public static BindingTarget of(String needs, Predicate<JsonNode> takes) {
        return new BindingTarget(
                needs,
                value -> {
                    if (!takes.test(value)) throw Failure.validation(needs);
                },
                List.of());
    }

    /** Takes that one value. Of lists and objects, only the kind is looked at. */
    public static BindingTarget equalTo(JsonNode value) {
        BindingTarget target = of(
                "",
                other -> value.isContainer() ? other.getNodeType() == value.getNodeType() : Json.same(other, value));
        return new BindingTarget(target.needs, target.accept, List.of(value));
    }

    public boolean canTake(StaticType type) {
        return type instanceof StaticType.Unknown
                || type.equals(StaticTypes.NULL)
                || examples(type).anyMatch(this::takes);
    }

    /** Why no value of that type fits, and how to mend it. */
    Optional<String> refusal(StaticType type, JsonNode template) {
        if (canTake(type)) return Optional.empty();
        return Optional.of("This is always %s, and %s. %s"
                .formatted(type.describe(), needs, advice(type, template))
                .strip());
    }

    private boolean takes(Object value) {
        try {
            accept.accept(Json.of(value));
            return true;
        } catch (Failure _) {
            return false;
        }
    }

    private Stream<JsonNode> examples(StaticType type) {
        Stream<JsonNode> all = Stream.concat(
                Stream.concat(Stream.of(1, true, Json.object(), Json.array()), TEXTS.keySet().stream())
                        .map(Json::of),
                own.stream());
        return switch (type) {
            case StaticType.Unknown _ -> all;
            case StaticType.Constant(JsonNode value) -> value.isNull() ? all : Stream.of(value);
            case StaticType.Text(String literal) ->
                Stream.concat(
                        TEXTS.entrySet().stream()
                                .filter(text -> literal.matches(text.getValue()))
                                .map(text -> Json.of(text.getKey())),
                        own.stream().filter(JsonNode::isString));
            case StaticType.Scalar(ValueType one)
            when one.type() == Type.ENUM -> one.values().stream().map(Json::of);
            case StaticType.Scalar(ValueType one) ->
                all.filter(
                        new BindingTarget("", value -> one.accept(value, ValueType.Spelling.EXACT), List.of())::takes);
            case StaticType.Decimal _ -> all.filter(JsonNode::isNumber);
            case StaticType.ListOf list ->
                examples(list.item()).map(item -> Json.array().add(item));
            case StaticType.Declared _, StaticType.Literal _ -> Stream.of(Json.object());
        };
    }

    private String advice(StaticType type, JsonNode template) {
        boolean takesList = takes(Json.array());
        if (Template.parsed(template).filter(text -> !text.isOneBinding()).isPresent())
            return "Anything outside the braces makes it text, even a space, so put the whole expression inside one pair%s."
                    .formatted(takes(true) ? ", as in {{ n > 0 }}" : takes(1) ? ", as in {{ -n }}" : "");
        if (template.isString() && !Binding.isBound(template)) return "To use a name's value, put the name in {{ }}.";
        if (type instanceof StaticType.ListOf)
            return takesList
                    ? "Convert each item with map."
                    : "Take one item, as in {{ items[0] }}, or count them with {{ items.length }}.";
        if (takesList) return "Make a list of it, as in {{ [item] }} or {{ text.split(',') }}.";
        if (type instanceof StaticType.Declared || type instanceof StaticType.Literal)
            return "Take one of its properties, as in {{ item.id }}.";
        if (takes(true)) return "Compare it with something, as in {{ n > 0 }} or {{ text != null }}.";
        if (takes(1)) return "Convert it, as in {{ Number(text) }}.";
        if (takes("any text")) return "Convert it, as in {{ String(value) }}.";
        return takes("2027-03-28") && type.isText()
                ? "Use {{ $today }}, or take the day of a time, as in {{ time.slice(0, 10) }}."
                : "Give it a value of that type.";
    }
}
