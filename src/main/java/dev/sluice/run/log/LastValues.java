package dev.sluice.run.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.variable.DataSourceContents;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.ValueEdit;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What the names of a run's own action held when the run ended, or hold so far. */
final class LastValues {
    private LastValues() {}

    /** A variable that nothing set is left out. */
    static Map<String, JsonNode> of(Stream<Entry> entries) {
        Map<String, JsonNode> values = new TreeMap<>();
        Map<String, DataSourceContents> sources = new HashMap<>();
        BiConsumer<String, Delta> apply = (name, delta) -> {
            if (delta instanceof Delta.Assign(JsonNode value)) values.put(name, value);
            else if (delta instanceof Delta.Edit(ValueEdit change))
                values.put(name, change.on(requireNonNull(values.get(name))));
            else
                sources.computeIfAbsent(name, _ -> new DataSourceContents(Memory.account()))
                        .apply(delta);
        };
        entries.forEach(entry -> {
            if (entry.is(Event.RunStarted.class)) {
                var started = entry.outcome(Event.RunStarted.class);
                values.putAll(started.params().values());
                started.params().objects().forEach((name, objects) -> apply.accept(name, new Delta.Hold(objects)));
                values.putAll(started.origin().names());
            }
            for (Entry.Staged staged : requireNonNullElse(entry.deltas(), List.<Entry.Staged>of())) {
                if (staged.scope().isEmpty()) apply.accept(staged.name(), staged.delta());
            }
        });
        Memory.kept(values);
        sources.forEach((name, contents) ->
                values.put(name, Json.array().addAll(contents.asValue().values())));
        return values;
    }
}
