package dev.sluice.nodes.agent.tool;

import dev.sluice.data.FileContent;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Outside;
import dev.sluice.flow.Scope;
import dev.sluice.flow.local.Author;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Source;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A file that a call has made. Its bytes are staged, so the journal has only this. */
record NewFile(String dataSource, ObjectNode facts, UUID content) {
    static NewFile of(String dataSource, FileContent file, Outside outside) {
        return new NewFile(dataSource, file.facts(), outside.stage().apply(file));
    }

    /** Gives what a model is told of it. It takes the place of an unsaved file of its name that this agent has made, and of no other. */
    private JsonNode addIn(Scope scope, JsonNode values, FileBudget budget, Author author) {
        Source source = scope.source(dataSource);
        source.remove(source.pending().stream()
                .filter(held -> held.unsaved()
                        && budget.created.contains(held.id())
                        && held.object().path("name").equals(facts.path("name")))
                .toList());
        Held held = Held.stagedFile(
                source.table()
                        .newFile(facts, values, ValueType.Spelling.EXACT, scope.newId(), scope.now(), scope.caller()),
                values,
                facts,
                content);
        source.add(List.of(held.createdBy(author)));
        return Json.object().put("id", held.id()).put("dataSource", dataSource).setAll(facts.asObject());
    }

    static JsonNode add(
            List<NewFile> files, JsonNode values, FileBudget budget, Function<String, Author> authors, Frame frame) {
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
