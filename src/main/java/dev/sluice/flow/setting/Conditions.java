package dev.sluice.flow.setting;

import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.BindingTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.FilterableProperties;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** A filter, with bindings. */
@Inline
public record Conditions(@Default("[]") Binding<JsonNode> json) implements Checked {

    public Filter resolve(Scope scope, DataSourceAccess source) {
        return FilterReader.of(source.filterable())
                .in(scope.zone())
                .filter(source.withSavedIds(resolveJson(scope)), "/filter");
    }

    public JsonNode resolveJson(Scope scope) {
        return require(scope.resolve(json));
    }

    /** @param filter what the setting has resolved to */
    public static JsonNode require(JsonNode filter) {
        // To take a missing filter for "everything" would turn a slip into the deletion of every object.
        if (filter.isNull())
            throw Failure.validation("filter resolved to null. To match every object, use an empty list.");
        return filter;
    }

    @Override
    public void check(Check check) {
        Schema schema = check.context().catalog().schema();
        check.subject().ifPresent(dataClass -> {
            check.revise(this, check.renames().followConditions(json.template(), dataClass, schema));
            check.catching(
                    this,
                    () -> FilterReader.skippingBindings(schema.filterable(dataClass.definition()))
                            .filter(json.template(), ""));
            checkValues(json.template(), "", schema.filterable(dataClass.definition()), check);
        });
    }

    private void checkValues(JsonNode conditions, String pointer, FilterableProperties filterable, Check check) {
        if (Binding.isBound(conditions))
            check.requireFits(
                    this,
                    pointer,
                    conditions,
                    BindingTarget.of("a filter must be a list of conditions", JsonNode::isArray));
        for (int i = 0; conditions.isArray() && i < conditions.size(); i++) {
            JsonNode condition = conditions.get(i);
            String at = Json.pointer(pointer, i);
            checkValues(condition.path("any"), at + "/any", filterable, check);
            JsonNode value = condition.path("value");
            if (value.isNull() && !condition.path("op").stringValue("").matches("isEmpty|isNotEmpty|.*\\{\\{.*"))
                check.warning(
                        this,
                        "A comparison with null matches nothing. To find what is set or unset, use isNotEmpty or isEmpty.");
            if (Binding.isIn(value))
                targetOf(condition, filterable)
                        .ifPresent(target -> check.requireFits(this, at + "/value", value, target));
        }
    }

    /** Nothing where the rest of the condition is a binding too, or is wrong. */
    private static Optional<BindingTarget> targetOf(JsonNode condition, FilterableProperties filterable) {
        Consumer<JsonNode> accept = value -> FilterReader.of(filterable)
                .filter(Json.array().add(condition.deepCopy().asObject().set("value", value)), "");
        try {
            accept.accept(Json.NULL);
        } catch (Failure _) {
            return Optional.empty();
        }
        Typed property =
                PropertyPath.read(condition.path("property"), filterable).last();
        String op = condition.path("op").stringValue();
        return Optional.of(new BindingTarget(
                "%s on %s needs %s"
                        .formatted(
                                op,
                                property.name(),
                                op.equals("in")
                                        ? "a list of %s values".formatted(property.type())
                                        : property.type().description()),
                accept,
                BindingTarget.of(property, ValueType.Spelling.TEXT_TOO).own()));
    }
}
