package dev.sluice.trigger;

import dev.sluice.access.ThisInstallation;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataReader;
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
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Gatherers;
import org.jooq.DSLContext;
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
    private final ThisInstallation installation;

    DataChanges(
            TriggerRegistry registry, Runner runner, DataGate data, Scripts scripts, ThisInstallation installation) {
        this.installation = installation;
        this.registry = registry;
        this.runner = runner;
        this.data = data;
        this.scripts = scripts;
    }

    @Override
    public void changed(SqlSession session, Schema schema, List<Change> changes, @Nullable Cause cause) {
        var reads = new Reads((user, known) -> data.insideFlow(user, known, session, null), false);
        forEachBatch(reads, schema, changes, cause, starts -> runner.queue(session.sql(), starts));
    }

    /**
     * For changes that a connected database has committed: gives what queues their runs. It reads what it needs there now, so that Sluice's own
     * transaction waits for nothing, and throws while that database is away.
     */
    Consumer<DSLContext> prepare(Schema schema, List<Change> changes, @Nullable Cause cause) {
        List<List<RunInput>> batches = new ArrayList<>();
        forEachBatch(new Reads(data::insideFlow, true), schema, changes, cause, batches::add);
        return transaction -> batches.forEach(starts -> runner.queue(transaction, starts));
    }

    /** Whether any trigger waits for a change. Empty if there is no such trigger at all. */
    Optional<Predicate<Change>> awaitedIn(String database, Schema schema) {
        return watching().stream()
                .filter(one -> one.dataClass().database().equals(Optional.of(database)))
                .<Predicate<Change>>map(one -> change -> one.awaits(change, schema))
                .reduce(Predicate::or);
    }

    /** @param canWait whether a read that may work later is tried again then */
    private record Reads(BiFunction<User, Schema, DataReader> as, boolean canWait) {}

    private record Watching(ActiveTrigger active, DataChange trigger, DataClass dataClass) {
        /** By the class's id, as a run keeps the names that it started with. */
        boolean awaits(Change change, Schema schema) {
            return schema.get(change.objectClass()).id().equals(dataClass.id())
                    && trigger.on().stream().anyMatch(op -> op.toString().equals(change.op()));
        }
    }

    private List<Watching> watching() {
        if (installation.hasAutomationsOff()) return List.of();
        List<Watching> all = new ArrayList<>();
        for (ActiveTrigger active : registry.all())
            if (active.trigger() instanceof DataChange trigger && active.state() != AutomationState.ARCHIVED)
                active.context()
                        .catalog()
                        .schema()
                        .find(trigger.objectClass().name())
                        .ifPresent(dataClass -> all.add(new Watching(active, trigger, dataClass)));
        return all;
    }

    private void forEachBatch(
            Reads reads, Schema schema, List<Change> changes, @Nullable Cause cause, Consumer<List<RunInput>> queue) {
        for (Watching one : watching())
            changes.stream()
                    .filter(change -> one.awaits(change, schema))
                    .map(change -> change.following(schema.get(change.objectClass()), one.dataClass()))
                    .gather(Gatherers.windowFixed(AT_A_TIME))
                    .forEach(some -> queue.accept(new Firing(one, reads, cause).starts(some)));
    }

    private final class Firing {
        private final ActiveTrigger active;
        private final DataChange trigger;
        private final DataClass dataClass;
        private final Reads reads;
        private final @Nullable Cause cause;
        private final Schema schema;

        Firing(Watching watching, Reads reads, @Nullable Cause cause) {
            active = watching.active();
            trigger = watching.trigger();
            dataClass = watching.dataClass();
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
                if (failure.code().equals(Failure.INTERNAL)
                        || (reads.canWait() && failure.info().passingMs() != null)) throw failure;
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
            return data.shownIfMatching(active.requireAccount(), schema, dataClass, filter, objects, reads.as());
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
                            action, schema, active.requireAccount(), reads.as().apply(active.requireAccount(), schema))
                    .read(given, ValueType.Spelling.EXACT, "/params");
            if (Named.find(action.dataSources(), name).isPresent())
                params.objects().put(name, List.of(TrackedObject.stored(object)));
            return params;
        }
    }
}
