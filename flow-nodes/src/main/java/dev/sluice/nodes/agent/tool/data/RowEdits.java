package dev.sluice.nodes.agent.tool.data;

import dev.sluice.data.Change;
import dev.sluice.data.NewValues;
import dev.sluice.flow.Frame;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts an approver's edits into the pending objects of a data source, as if the agent had made them. */
record RowEdits(WriteFunctions functions, List<Change> shown) implements ToolProposal.Rows {
    @Override
    public List<EditableValue> editable(List<ToolFunction> ofTool) {
        if (shown.stream().anyMatch(change -> writerOf(change, ofTool).isEmpty())) return List.of();
        return functions.view().writable().stream()
                .map(property -> EditableValue.of(property, property.label(), property.required()))
                .toList();
    }

    /** A new file has none, as the rules on its making need its content. */
    private Optional<ToolFunction> writerOf(Change change, List<ToolFunction> ofTool) {
        Function<String, Optional<ToolFunction>> byVerb = verb -> ofTool.stream()
                .filter(function ->
                        function.name().equals(verb + "_" + functions.view().name()))
                .findFirst();
        boolean isNew = change.before().isNull();
        if (functions.view().dataClass().isFile() && isNew) return Optional.empty();
        return byVerb.apply("create")
                .filter(_ -> isNew)
                .or(() -> byVerb.apply("update"))
                .or(() -> byVerb.apply("update_file"));
    }

    @Override
    public List<ToolProposal.RowCall> asCalls(List<ToolFunction> ofTool, List<JsonNode> cells) {
        DataSourceView view = functions.view();
        return edited(cells)
                .mapToObj(i -> {
                    Change change = shown.get(i);
                    String id = view.ids().of(change.id());
                    ToolFunction writer = writerOf(change, ofTool).orElseThrow();
                    ObjectNode input = Json.copy(change.after())
                            .retain(change.changed())
                            .retain(Named.names(view.writable()))
                            .setAll(cells.get(i).asObject());
                    return new ToolProposal.RowCall(
                            id,
                            writer,
                            writer.name().startsWith("create_") ? input.removeNulls() : input.put("id", id));
                })
                .toList();
    }

    @Override
    public void apply(Frame frame, List<JsonNode> cells) {
        DataSourceView view = functions.view();
        frame.read("edit", Boolean.class, (scope, database) -> {
            DataSourceAccess source = view.source(scope);
            edited(cells).forEach(i -> {
                Change change = shown.get(i);
                TrackedObject tracked = source.find(change.id())
                        .orElseThrow(
                                () -> Failure.conflict("An edited row is no longer in %s.".formatted(view.name())));
                NewValues values = view.maskingErrors(
                        () -> NewValues.accept(view.dataClass(), cells.get(i), ValueType.Spelling.EXACT));
                // The approver starts from the stored values that they were shown, which may be newer than the agent's.
                TrackedObject seen = tracked.afterConflict(Json.copy(change.after())
                        .retain(cells.get(i).propertyNames())
                        .without(tracked.changed()));
                functions.requireInFilter(seen.with(values.set()), scope, database);
                source.add(List.of(seen));
                source.update(List.of(seen), values, functions.author());
            });
            return true;
        });
    }

    private IntStream edited(List<JsonNode> cells) {
        return IntStream.range(0, shown.size()).filter(i -> !cells.get(i).isEmpty());
    }
}
