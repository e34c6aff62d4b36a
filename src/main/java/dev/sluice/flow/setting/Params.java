package dev.sluice.flow.setting;

import dev.sluice.flow.Action;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.local.Arguments;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a called action is given, by name. */
@Inline
public record Params(@Default("{}") Binding<JsonNode> json) {
    public JsonNode resolve(Scope scope) {
        return require(scope.resolve(json));
    }

    /** @param given what the setting has resolved to */
    public static JsonNode require(JsonNode given) {
        if (!given.isObject())
            throw Failure.validation("params must be an object, not %s.".formatted(Json.quoted(given)));
        return given;
    }

    public void checkAgainst(Action called, Check check) {
        if (!json.template().isObject() && !Binding.isBound(json.template()))
            check.problem(this, "This must be an object of params and their values.");
        List<String> known = Arguments.names(called);
        for (String name : json.template().propertyNames()) {
            if (!known.contains(name))
                check.problem(this, name, "%s has no such param. %s".formatted(called.name(), Texts.choices(known)));
        }
    }
}
