package dev.sluice.trigger;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.trigger.DataChange;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Scripts;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Queues a run for each change that a trigger waits for, in the change's own transaction: so after it, and once. While the trigger is off, the runs wait. */
@Component
final class DataChanges implements ChangeListener {
    private static final int AT_A_TIME = 1_000;

    private final TriggerRegistry registry;
    private final Runner runner;
    private final DataGate data;
    private final Scripts scripts;

    DataChanges(TriggerRegistry registry, Runner runner, DataGate data, Scripts scripts) {
        this.registry = registry;
        this.runner = runner;
        this.data = data;
        this.scripts = scripts;
    }

    @Override
    public void changed(SqlSession session, Schema schema, List<Change> changes, @Nullable Cause cause) {
        Reads reads = (user, known) -> data.insideFlow(user, known, session, null);
        forEachBatch(reads, schema, changes, cause, starts -> runner.queue(session.sql(), starts));
    }

    @Override
    public Consumer<SqlSession> prepare(Reads reads, Schema schema, List<Change> changes, @Nullable Cause cause) {
        List<List<RunInput>> batches = new ArrayList<>();
        forEachBatch(reads, schema, changes, cause, batches::add);
        return session -> batches.forEach(starts -> runner.queue(session.sql(), starts));
    }

    private void forEachBatch(
            Reads reads, Schema schema, List<Change> changes, @Nullable Cause cause, Consumer<List<RunInput>> queue) {
        for (ActiveTrigger active : registry.all()) {
            if (!(active.trigger() instanceof DataChange trigger) || active.state() == AutomationState.ARCHIVED)
                continue;
            DataClass dataClass = active.context()
                    .catalog()
                    .schema()
                    .find(trigger.objectClass().name())
                    .orElse(null);
            // By the class's id, as a run keeps the names that it started with.
            List<Change> awaited = changes.stream()
                    .filter(change -> dataClass != null
                            && schema.get(change.objectClass()).id().equals(dataClass.id())
                            && trigger.on().stream()
                                    .anyMatch(op -> op.toString().equals(change.op())))
                    .toList();
            awaited.stream()
                    .map(change -> change.following(schema.get(change.objectClass()), requireNonNull(dataClass)))
                    .gather(java.util.stream.Gatherers.windowFixed(AT_A_TIME))
                    .forEach(some -> queue.accept(
                            new Firing(active, trigger, requireNonNull(dataClass), reads, cause).starts(some)));
        }
    }

    private final class Firing {
        private final ActiveTrigger active;
        private final DataChange trigger;
        private final DataClass dataClass;
        private final Reads reads;
        private final @Nullable Cause cause;
        private final Schema schema;

        Firing(ActiveTrigger active, DataChange trigger, DataClass dataClass, Reads reads, @Nullable Cause cause) {
            this.active = active;
            this.trigger = trigger;
            this.dataClass = dataClass;
            this.reads = reads;
            this.cause = cause;
            schema = active.context().catalog().schema();
        }

        List<RunInput> starts(List<Change> changes) {
            // The run is refused, and so shows that changes were missed.
            String outage = active.context().outage().orElse(null);
            if (outage != null)
                return active.account() == null
                        ? List.of()
                        : List.of(active.unattended(origin(dataClass.name() + " changed", Map.of()), () -> {
                            throw Failure.configuration(outage);
                        }));
            Function<JsonNode, Optional<JsonNode>> wanted;
            Function<JsonNode, Optional<JsonNode>> earlier;
            try {
                RunAs.missingGrant(active.requireAccount(), dataClass).ifPresent(why -> {
                    throw Failure.permission(why);
                });
                Filter filter = FilterReader.of(schema.filterable(dataClass.definition()))
                        .in(active.zone())
                        .filter(
                                Conditions.require(
                                        scripts.resolve(trigger.filter().json().template(), active.values())),
                                "/filter");
                wanted = showing(filter, changes.stream().map(Change::object).toList());
                earlier = showing(
                        Filter.everything(),
                        changes.stream()
                                .map(Change::before)
                                .filter(JsonNode::isObject)
                                .toList());
            } catch (Failure failure) {
                if (failure.code().equals(Failure.INTERNAL)) throw failure;
                // Someone's broken filter or missing grant must not keep anyone else from saving.
                return List.of(active.unattended(origin(trigger.title(), Map.of()), () -> {
                    throw failure;
                }));
            }

            return changes.stream()
                    .flatMap(change ->
                            wanted.apply(change.object()).filter(shown -> isNoticed(change, shown, earlier)).stream()
                                    .map(shown -> {
                                        JsonNode before = Optional.of(change.before())
                                                .filter(JsonNode::isObject)
                                                .flatMap(earlier)
                                                .map(dataClass::withUnsetAsFalse)
                                                .orElse(Json.NULL);
                                        JsonNode about = Json.object()
                                                .put("op", change.op())
                                                .set("before", before);
                                        return active.unattended(
                                                origin(
                                                        "%s %sd".formatted(dataClass.name(), change.op()),
                                                        Map.of("$change", about)),
                                                () -> params(shown));
                                    }))
                    .toList();
        }

        /** A run would otherwise tell that a hidden property has changed. */
        private boolean isNoticed(Change change, JsonNode shown, Function<JsonNode, Optional<JsonNode>> earlier) {
            List<String> changed = change.changed();
            return !change.op().equals("update")
                    || changed.isEmpty()
                    || changed.stream().anyMatch(shown::has)
                    || earlier.apply(change.before())
                            .filter(was -> was.size() == shown.size())
                            .isEmpty();
        }

        private Function<JsonNode, Optional<JsonNode>> showing(Filter filter, List<JsonNode> objects) {
            return data.shownIfMatching(active.requireAccount(), schema, dataClass, filter, objects, reads);
        }

        private RunOrigin origin(String words, Map<String, JsonNode> names) {
            RunOrigin origin = active.origin(words, names).unattended(trigger.retries());
            return cause == null
                    ? origin
                    : origin.under(origin.policy().handedOn(cause.flows())).startedBy(cause.run(), cause.depth());
        }

        private Arguments params(JsonNode object) {
            Action action = active.context().action();
            String name = trigger.param() == null ? "" : trigger.param().name();
            ObjectNode given = Json.object();
            Named.find(action.params(), name)
                    .ifPresent(param -> given.set(
                            name,
                            param.type() == Type.REFERENCE ? object.get("id") : dataClass.withUnsetAsFalse(object)));
            Arguments params = ArgumentReader.fromOutside(
                            action, schema, active.requireAccount(), reads.as(active.requireAccount(), schema))
                    .read(given, ValueType.Spelling.EXACT, "/params");
            if (Named.find(action.dataSources(), name).isPresent())
                params.objects().put(name, List.of(TrackedObject.stored(object)));
            return params;
        }
    }
}
