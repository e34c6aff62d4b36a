package dev.sluice.nodes.data;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.Scope;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A file that a call has made or fetched. Its bytes are staged, so the journal has only this. */
public record StagedFile(ObjectNode facts, UUID content) {
    public static StagedFile of(FileContent file, CallContext context) {
        return new StagedFile(file.facts(), context.stage(file));
    }

    /** Those of a {@code saveAs} setting. Only what the builder has written as an object sets properties. What a binding yields for all of it is the name. */
    public static ObjectNode values(@Nullable Binding<JsonNode> saveAs, Scope scope) {
        JsonNode given = requireNonNullElse(scope.resolveIfSet(saveAs), Json.NULL);
        if (saveAs != null && saveAs.template().isObject()) return Json.copy(given);
        return given.isNull() ? Json.object() : Json.object().put("name", Json.spliced(given));
    }

    /** As a new object of that data source's class, which the caller has yet to add. */
    public TrackedObject asObject(DataSourceAccess source, JsonNode values, Scope scope) {
        JsonNode object = source.dataClass()
                .newFile(facts, values, ValueType.Spelling.EXACT, scope.newId(), scope.now(), scope.caller());
        return TrackedObject.stagedFile(object, values, facts, content);
    }
}
