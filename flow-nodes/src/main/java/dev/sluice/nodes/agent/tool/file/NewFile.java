package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.FileContent;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.nodes.data.StagedFile;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A file that a call has made. Its bytes are staged, so the journal has only this. */
public record NewFile(String dataSource, ObjectNode facts, UUID content) {
    public static NewFile of(String dataSource, FileContent file, CallContext context) {
        return new NewFile(dataSource, file.facts(), context.stage(file));
    }

    /** Gives what a model is told of it. It takes the place of an unsaved file of its name that this agent has made, and of no other. */
    private JsonNode addIn(Scope scope, JsonNode values, FileBudget budget, ChangeAuthor author) {
        DataSourceAccess source = scope.source(dataSource);
        source.remove(source.pending().stream()
                .filter(tracked -> tracked.unsaved()
                        && budget.created.contains(tracked.id())
                        && tracked.object().path("name").equals(facts.path("name")))
                .toList());
        TrackedObject tracked = new StagedFile(facts, content).asObject(source, values, scope);
        source.add(List.of(tracked.createdBy(author)));
        return Json.object()
                .put("id", tracked.id())
                .put("dataSource", dataSource)
                .setAll(facts.asObject());
    }

    public static JsonNode add(
            List<NewFile> files,
            JsonNode values,
            FileBudget budget,
            Function<String, ChangeAuthor> authors,
            Frame frame) {
        JsonNode added = frame.step("files", JsonNode.class, scope -> {
            budget.filesCreated.require(files.size());
            return Json.array()
                    .addAll(files.stream()
                            .map(file -> file.addIn(scope, values, budget, authors.apply(file.dataSource())))
                            .toList());
        });
        budget.filesCreated.use(added.size());
        added.forEach(file -> budget.created.add(file.path("id").stringValue()));
        return added;
    }
}
