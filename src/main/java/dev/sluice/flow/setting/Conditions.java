package dev.sluice.flow.setting;

import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.local.Source;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import tools.jackson.databind.JsonNode;

/** A filter, with bindings. */
@Inline
public record Conditions(@Default("[]") Binding<JsonNode> json) implements Checked {

    public Filter resolve(Scope scope, Source source) {
        return FilterReader.of(source.vocabulary()).filter(resolveJson(scope), "/filter");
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
        Schema schema = check.context().library().schema();
        check.subject().ifPresent(table -> {
            check.revise(this, check.renames().followConditions(json.template(), table, schema));
            check.catching(
                    this,
                    () -> FilterReader.skippingBindings(schema.vocabulary(table.definition()))
                            .filter(json.template(), ""));
        });
    }
}
