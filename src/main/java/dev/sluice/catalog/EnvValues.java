package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.ENV_VALUES;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.EnvReads;
import dev.sluice.model.Model;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.EnvValuesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Sets and deletes the installation's {@link Env} values. Each change is a revision of the catalog, so a run keeps those that it started with. */
@Service
public class EnvValues {
    private static final int MAX_VALUES = 200;
    private static final int MAX_LENGTH = 4_000;

    @SchemaName("EnvValue")
    public record Listed(String name, JsonNode value, Instant updatedAt) implements Named {}

    private final Database database;
    private final Cluster cluster;
    private final Catalog catalog;

    EnvValues(Database database, Cluster cluster, Catalog catalog) {
        this.database = database;
        this.cluster = cluster;
        this.catalog = catalog;
    }

    /** For builders too, as any flow of theirs could show the values. */
    public List<Listed> list(User caller) {
        if (!caller.builds()) throw Failure.permission("Only builders and admins may read the installation's values.");
        return database.sql().selectFrom(ENV_VALUES).orderBy(ENV_VALUES.NAME).fetch(EnvValues::listed);
    }

    public Listed get(User caller, String name) {
        return Named.find(list(caller), name).orElseThrow(() -> Failure.notFound("value", name));
    }

    private static Listed listed(EnvValuesRecord row) {
        return new Listed(
                row.getName(), Database.json(row.getValue()), row.getUpdatedAt().toInstant());
    }

    public Listed put(User caller, String name, JsonNode value) {
        caller.requireAdmin("set the installation's values");
        Names.require(name);
        if (Json.isAbsent(value))
            throw Failure.validationAt("/value", "Give text, a number, true or false, a list or an object.");
        if (Json.spliced(value).length() > MAX_LENGTH)
            throw Failure.validationAt(
                    "/value", "A value can have at most %s.".formatted(Texts.count(MAX_LENGTH, "character")));
        var row = new EnvValuesRecord(name, Database.json(value), Ids.now().atOffset(ZoneOffset.UTC));
        change((sql, before) -> {
            if (!before.env().names().contains(name) && before.env().names().size() >= MAX_VALUES)
                throw Failure.limit("An installation can have at most %d values.".formatted(MAX_VALUES));
            requireFits(name, before, before.with(before.env().with(Map.of(name, value))));
            sql.insertInto(ENV_VALUES).set(row).onDuplicateKeyUpdate().set(row).execute();
            Audit.add(sql, caller.name(), Audit.Action.ENV_SET, name, Json.text(value));
        });
        return listed(row);
    }

    /** Refuses a value with which a published model or flow could no longer be published. */
    private static void requireFits(String name, CatalogSnapshot before, CatalogSnapshot after) {
        var problems = new Problems();
        BiConsumer<String, Problem> refuse = (user, problem) ->
                problems.add("/value", "The %s can't use this value. %s".formatted(user, problem.message()));
        modelsReading(name, before).forEach(model -> {
            var own = new Problems();
            model.check("", after.env(), own);
            own.list().forEach(problem -> refuse.accept("model " + model.name(), problem));
        });
        flowsReading(name, before).forEach(version -> {
            List<Problem> known = problemsOf(version, before);
            problemsOf(version, after).stream()
                    .filter(problem -> !known.contains(problem))
                    .forEach(problem -> refuse.accept("flow " + version.flow().name(), problem));
        });
        problems.throwAs(Failure.VALIDATION);
    }

    private static List<Problem> problemsOf(CatalogSnapshot.FlowVersion version, CatalogSnapshot snapshot) {
        return CheckedFlow.of(version.document(), snapshot, SchemaChanges.NONE, Optional.empty())
                .problems();
    }

    public void delete(User caller, String name) {
        caller.requireAdmin("delete the installation's values");
        change((sql, before) -> {
            if (!before.env().names().contains(name)) throw Failure.notFound("value", name);
            List<String> readers = Stream.concat(
                            modelsReading(name, before).map(model -> "the model " + model.name()),
                            flowsReading(name, before)
                                    .map(version -> "the flow " + version.flow().name()))
                    .toList();
            if (!readers.isEmpty())
                throw Failure.conflict("$env.%s can't be deleted while it is read by %s."
                        .formatted(name, Texts.shorten(String.join(", ", readers), 500)));
            sql.deleteFrom(ENV_VALUES).where(ENV_VALUES.NAME.eq(name)).execute();
            Audit.add(sql, caller.name(), Audit.Action.ENV_DELETED, name, "");
        });
    }

    private static Stream<Model> modelsReading(String name, CatalogSnapshot snapshot) {
        return snapshot.models().values().stream()
                .filter(model -> model.envNames().contains(name));
    }

    private static Stream<CatalogSnapshot.FlowVersion> flowsReading(String name, CatalogSnapshot snapshot) {
        return snapshot.flows().values().stream()
                .filter(version -> EnvReads.of(version.flow()).contains(name));
    }

    /** Under the publisher's lock, so that nothing begins to read a value while it is deleted. */
    private void change(BiConsumer<DSLContext, CatalogSnapshot> change) {
        cluster.change(Cluster.Topic.CATALOG, sql -> {
            Database.lockCatalog(sql);
            change.accept(sql, catalog.load(sql));
            catalog.keepRevision(sql);
            return true;
        });
    }
}
