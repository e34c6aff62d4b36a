package dev.sluice.trigger;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.Origin;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.trigger.DataChange;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.run.Runner;
import dev.sluice.run.engine.Start;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Queues a run for each change that a trigger waits for, in the change's own transaction: so after it, and once. While the trigger is off, the runs wait. */
@Component
final class DataChanges implements ChangeListener {
    private static final int AT_A_TIME = 1_000;

    private final Roster roster;
    private final Runner runner;
    private final DataGate data;
    private final Scripts scripts;

    DataChanges(Roster roster, Runner runner, DataGate data, Scripts scripts) {
        this.roster = roster;
        this.runner = runner;
        this.data = data;
        this.scripts = scripts;
    }

    @Override
    public void changed(DSLContext transaction, Schema schema, List<Change> changes, @Nullable Cause cause) {
        for (Armed armed : roster.all()) {
            if (!(armed.trigger() instanceof DataChange trigger) || armed.state() == State.ARCHIVED) continue;
            ClassTable table = armed.context()
                    .library()
                    .schema()
                    .find(trigger.objectClass().name())
                    .orElse(null);
            // By the class's id, as a run keeps the names that it started with.
            List<Change> awaited = changes.stream()
                    .filter(change -> table != null
                            && schema.get(change.objectClass()).id().equals(table.id())
                            && trigger.on().stream()
                                    .anyMatch(op -> op.toString().equals(change.op())))
                    .toList();
            awaited.stream()
                    .map(change -> change.following(schema.get(change.objectClass()), requireNonNull(table)))
                    .gather(java.util.stream.Gatherers.windowFixed(AT_A_TIME))
                    .forEach(some -> runner.queue(
                            transaction,
                            new Firing(armed, trigger, requireNonNull(table), transaction, cause).starts(some)));
        }
    }

    private final class Firing {
        private final Armed armed;
        private final DataChange trigger;
        private final ClassTable table;
        private final DSLContext transaction;
        private final @Nullable Cause cause;
        private final Schema schema;

        Firing(Armed armed, DataChange trigger, ClassTable table, DSLContext transaction, @Nullable Cause cause) {
            this.armed = armed;
            this.trigger = trigger;
            this.table = table;
            this.transaction = transaction;
            this.cause = cause;
            schema = armed.context().library().schema();
        }

        List<Start> starts(List<Change> changes) {
            // The run fails at once, and so shows that changes were missed.
            if (armed.context().outage().isPresent())
                return armed.account() == null
                        ? List.of()
                        : List.of(
                                armed.unattended(origin(table.name() + " changed", Map.of()), () -> Handover.NOTHING));
            Predicate<JsonNode> wanted;
            try {
                RunAs.missingGrant(armed.requireAccount(), table).ifPresent(why -> {
                    throw Failure.permission(why);
                });
                Filter filter = FilterReader.of(schema.vocabulary(table.definition()))
                        .in(armed.zone())
                        .filter(
                                Conditions.require(
                                        scripts.resolve(trigger.filter().json().template(), armed.values())),
                                "/filter");
                wanted = showing(filter, changes.stream().map(Change::object).toList());
            } catch (Failure failure) {
                if (failure.code().equals(Failure.INTERNAL)) throw failure;
                // Someone's broken filter or missing grant must not keep anyone else from saving.
                return List.of(armed.unattended(origin(trigger.title(), Map.of()), () -> {
                    throw failure;
                }));
            }

            List<Change> firing = changes.stream()
                    .filter(change -> wanted.test(change.object()))
                    .toList();
            Predicate<JsonNode> wasReadable = showing(
                    Filter.everything(),
                    firing.stream()
                            .map(Change::before)
                            .filter(JsonNode::isObject)
                            .toList());
            return firing.stream()
                    .map(change -> {
                        JsonNode about = Json.object()
                                .put("op", change.op())
                                .set(
                                        "before",
                                        change.before().isObject() && wasReadable.test(change.before())
                                                ? table.withFlags(change.before())
                                                : Json.NULL);
                        return armed.unattended(
                                origin("%s %sd".formatted(table.name(), change.op()), Map.of("$change", about)),
                                () -> params(change.object()));
                    })
                    .toList();
        }

        private Predicate<JsonNode> showing(Filter filter, List<JsonNode> objects) {
            return data.showing(armed.requireAccount(), schema, table, filter, objects, transaction);
        }

        private Origin origin(String words, Map<String, JsonNode> names) {
            Origin origin = armed.origin(words, names).unattended(trigger.retries());
            return cause == null
                    ? origin
                    : origin.under(origin.terms().handedOn(cause.flows())).startedBy(cause.run(), cause.depth());
        }

        private Handover params(JsonNode object) {
            Action action = armed.context().action();
            String name = trigger.param() == null ? "" : trigger.param().name();
            ObjectNode given = Json.object();
            Named.find(action.params(), name)
                    .ifPresent(param -> given.set(
                            name, param.type() == Type.REFERENCE ? object.get("id") : table.withFlags(object)));
            Handover params = Arguments.fromOutside(
                            action,
                            schema,
                            armed.requireAccount(),
                            data.insideFlow(armed.requireAccount(), schema, transaction, null))
                    .read(given, ValueType.Spelling.EXACT, "/params");
            if (Named.find(action.dataSources(), name).isPresent())
                params.objects().put(name, List.of(Held.stored(object)));
            return params;
        }
    }
}
