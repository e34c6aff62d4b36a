package dev.sluice.flow.variable;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Brings the names in scope up to date with a save that was made through another data source, or in a called action. */
public final class SavedElsewhere {
    private SavedElsewhere() {}

    /** After a save: whatever has the id that a new object had until then gets the one that its database has given it. */
    public static void followIds(Frame frame, Persist.Outcome saved) {
        if (!saved.ids().isEmpty())
            frame.step(
                    "ids",
                    scope -> followIds(frame.context(), scope, saved.ids().keySet()));
    }

    /** With what the action that was called at that frame has saved of its copies of these objects. */
    static void afterCall(Frame call, List<String> ids) {
        call.step("$saved", scope -> {
            Set<String> renamed = new HashSet<>();
            for (DataSourceAccess source : DataSourceAccess.inScope(call.context(), scope)) {
                List<TrackedObject> newer = new ArrayList<>();
                for (String id : ids)
                    source.find(id).ifPresent(tracked -> {
                        TrackedObject saved = source.saves().savedAt(call.path(), source.dataClass(), tracked);
                        if (tracked.unsaved() && !source.saves().savedId(id).equals(id)) renamed.add(id);
                        else if (!saved.equals(tracked)) newer.add(saved);
                    });
                if (!newer.isEmpty()) source.put(newer);
            }
            if (!renamed.isEmpty()) followIds(call.context(), scope, renamed, call.path());
        });
    }

    private static void followIds(FlowContext context, Scope scope, Set<String> earlier) {
        followIds(context, scope, earlier, "");
    }

    private static void followIds(FlowContext context, Scope scope, Set<String> earlier, String call) {
        List<DataSourceAccess> sources = DataSourceAccess.inScope(context, scope);
        Set<JsonNode> values = earlier.stream().map(Json::of).collect(Collectors.toSet());
        for (DataSourceAccess source : sources) {
            if (!source.dataClass().isExternal()) continue;
            for (Property reference : source.dataClass().references())
                for (TrackedObject tracked : source.having(reference, values))
                    if (!earlier.contains(tracked.id()))
                        source.update(List.of(tracked), source.withSavedIds(tracked.values(List.of(reference.name()))));
            List<TrackedObject> copies =
                    source.having(source.dataClass().definition().id(), values);
            if (copies.isEmpty()) continue;
            source.remove(copies);
            source.put(copies.stream()
                    .map(copy -> source.saves().savedAt(call, source.dataClass(), copy))
                    .map(copy -> copy.withValues(source.withSavedIds(copy.object())))
                    .toList());
        }
        for (Variable variable : context.locals().all(Locals::variables)) {
            if (variable.type() != Type.REFERENCE && variable.type() != Type.STRING) continue;
            JsonNode value = Json.of(scope.get(variable.name()));
            if (Json.items(value).stream().anyMatch(values::contains))
                scope.set(variable.name(), sources.getFirst().withSavedIds(value), ValueType.Spelling.EXACT);
        }
    }
}
