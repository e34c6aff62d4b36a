package dev.sluice.flow.setting;

import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import tools.jackson.databind.JsonNode;

/** A sort, with bindings. */
@Inline
public record Order(@Default("[]") Binding<JsonNode> json) implements Checked {

    public Sort resolve(Scope scope, DataSourceAccess source) {
        return FilterReader.of(source.filterable()).sort(scope.resolve(json), "/sort");
    }

    @Override
    public void check(Check check) {
        Schema schema = check.context().catalog().schema();
        check.subject().ifPresent(dataClass -> {
            check.revise(this, check.renames().followConditions(json.template(), dataClass, schema));
            check.catching(
                    this,
                    () -> FilterReader.skippingBindings(schema.filterable(dataClass.definition()))
                            .sort(json.template(), ""));
        });
    }
}
