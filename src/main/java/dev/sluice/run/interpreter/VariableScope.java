package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Action;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.DataSourceContents;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.ValueEdit;
import dev.sluice.flow.variable.Variable;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Named;
import dev.sluice.value.memory.MemoryAccount;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The values of one call's names, or of those that a loop adds. It is read and changed under the run's lock. */
public final class VariableScope {
    private static final int ALWAYS_SENT = 100;

    private final String path;
    private final Locals locals;
    private final @Nullable VariableScope outer;
    private volatile @Nullable CallerProvenance provenance;
    private final Map<String, JsonNode> values = new HashMap<>();
    private final Map<String, DataSourceContents> sources = new HashMap<>();

    /** For each streamable name, how many items have changed since it was last sent. */
    private final Map<String, Integer> unsent = new LinkedHashMap<>();

    /** The variables that the run has assigned to, whose last value is therefore in its journal. */
    private final Set<String> assigned = new HashSet<>();

    private final MemoryAccount memory;

    public VariableScope(
            String path, Locals locals, Arguments given, @Nullable VariableScope outer, MemoryAccount memory) {
        this.memory = memory;
        this.path = path;
        this.locals = locals;
        this.outer = outer;
        provenance = given.provenance();
        locals.params().forEach(param -> values.put(param.name(), param.initialValue()));
        locals.variables().forEach(variable -> values.put(variable.name(), variable.initialValue()));
        values.putAll(given.values());
        values.values().forEach(memory::hold);
        locals.dataSources().forEach(source -> sources.put(source.name(), new DataSourceContents(memory)));
        given.objects().forEach((name, objects) -> contents(name).apply(new Delta.Hold(objects)));
    }

    String path() {
        return path;
    }

    Locals locals() {
        return locals;
    }

    /** What came with the call that this scope is part of. */
    CallerProvenance callerProvenance(Action action) {
        if (outer != null) return outer.callerProvenance(action);
        CallerProvenance known = provenance;
        if (known == null)
            provenance =
                    known = path.isEmpty() ? CallerProvenance.giving(action, Label.VOUCHED) : CallerProvenance.UNKNOWN;
        return known;
    }

    /** The innermost scope that has this name. */
    @Nullable
    VariableScope having(String name) {
        if (values.containsKey(name) || sources.containsKey(name)) return this;
        return outer == null ? null : outer.having(name);
    }

    JsonNode get(String name) {
        JsonNode value = values.get(name);
        return value != null ? value : contents(name).asValue();
    }

    DataSourceContents contents(String name) {
        return requireNonNull(sources.get(name));
    }

    void apply(String name, Delta delta) {
        switch (delta) {
            case Delta.Edit(ValueEdit change) -> apply(name, new Delta.Assign(change.on(get(name))));
            case Delta.Assign(JsonNode value) -> {
                memory.hold(value);
                memory.release(values.put(name, value));
                assigned.add(name);
            }
            default -> contents(name).apply(delta);
        }
        if (isStreamable(name)) unsent.merge(name, delta.size(), Integer::sum);
    }

    /** A change that the journal has. A run that goes on with another version leaves out those to names that it no longer has. */
    void restore(Entry.Staged staged) {
        boolean isAssignment = staged.delta() instanceof Delta.Assign || staged.delta() instanceof Delta.Edit;
        if ((isAssignment ? values : sources).containsKey(staged.name())) apply(staged.name(), staged.delta());
    }

    /** The same change as the journal stores it, if it is the next to be applied. */
    Delta asStored(String name, Delta delta) {
        if (!(delta instanceof Delta.Assign(JsonNode value)) || !assigned.contains(name)) return delta;
        ValueEdit change = ValueEdit.between(get(name), value);
        return change instanceof ValueEdit.Whole ? delta : new Delta.Edit(change);
    }

    /** Gives back the memory of its values, once it has ended. */
    void close() {
        values.values().forEach(memory::release);
        sources.values().forEach(DataSourceContents::uncount);
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    /** After a resume. A short value was sent with each change, and only a long list may be behind. */
    void forgetSent() {
        unsent.keySet().removeIf(name -> get(name).size() <= ALWAYS_SENT);
    }

    /**
     * The streamable names to send now. An event has the whole value, so a long list is sent only once a tenth of its items have changed, and at the end. A loop over it would otherwise write the square of its length.
     */
    List<String> takeDue(boolean isEnding) {
        List<String> due = unsent.entrySet().stream()
                .filter(one -> isEnding || get(one.getKey()).size() <= Math.max(ALWAYS_SENT, 10 * one.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        due.forEach(unsent::remove);
        return due;
    }

    private boolean isStreamable(String name) {
        return Named.find(locals.variables(), name).filter(Variable::streamable).isPresent()
                || Named.find(locals.dataSources(), name)
                        .filter(DataSource::streamable)
                        .isPresent();
    }
}
