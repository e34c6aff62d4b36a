package dev.sluice.nodes.data;
import dev.sluice.data.FileContent;
import dev.sluice.flow.variable.DataSourceAccess;
import tools.jackson.databind.JsonNode;
import dev.sluice.value.ValueType;
import tools.jackson.databind.node.ObjectNode;
import dev.sluice.flow.Scope;
import dev.sluice.flow.CallContext;
import java.util.UUID;
import dev.sluice.flow.variable.TrackedObject;

/** A file that a call has made or fetched. Its bytes are staged, so the journal has only this. */
public record StagedFile(ObjectNode facts, UUID content) {
    public static StagedFile of(FileContent file, CallContext context) {
        return new StagedFile(file.facts(), context.stage(file));
    }

    /** As a new object of that data source's class, which the caller has yet to add. */
    public TrackedObject asObject(DataSourceAccess source, JsonNode values, Scope scope) {
        JsonNode object = source.dataClass().newFile(facts, values, ValueType.Spelling.EXACT, scope.newId(), scope.now(), scope.caller());
        return TrackedObject.stagedFile(object, values, facts, content);
    }
}
