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
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts an approver's edits into the pending objects of a data source, as if the agent had made them. */
record RowEdits(WriteFunctions functions, List<Change> shown, Function<Frame, ToolProposal> proposing)
        implements ToolProposal.Rows {
    @Override
    public List<EditableValue> editable() {
        return functions.view().writable().stream()
                .map(property -> EditableValue.of(property, property.label(), property.required()))
                .toList();
    }

    @Override
    public List<ToolProposal.RowCall> asCalls(List<JsonNode> cells) {
        DataSourceView view = functions.view();
        boolean isFile = view.dataClass().isFile();
        ToolFunction update = functions.update(isFile ? "update_file" : "update", false);
        ToolFunction create = isFile ? update : functions.create();
        return edited(cells)
                .mapToObj(i -> {
                    Change change = shown.get(i);
                    String id = view.ids().of(change.id());
                    ObjectNode input = Json.copy(change.after())
                            .retain(change.changed())
                            .retain(Named.names(view.writable()))
                            .setAll(cells.get(i).asObject());
                    return change.before().isNull() && !isFile
                            ? new ToolProposal.RowCall(id, create, input.removeNulls())
                            : new ToolProposal.RowCall(id, update, input.put("id", id));
                })
                .toList();
    }

    @Override
    public ToolProposal apply(Frame frame, List<JsonNode> cells) {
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
        return proposing.apply(frame);
    }

    private IntStream edited(List<JsonNode> cells) {
        return IntStream.range(0, shown.size()).filter(i -> !cells.get(i).isEmpty());
    }
}
