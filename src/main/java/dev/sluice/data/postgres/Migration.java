package dev.sluice.data.postgres;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Changes the tables to fit changed classes, in the caller's transaction. It never loses a value unless told it may. A dry run only
 * reads the tables that are there, and its caller must roll back. A table in a connected database is never touched.
 */
public final class Migration {
    private final DSLContext sql;
    private final Schema before;
    private final Schema after;
    private final boolean mayDrop;
    private final boolean dryRun;
    private final Problems problems = new Problems();
    private final List<LostValues> losses = new ArrayList<>();

    public Migration(DSLContext sql, Schema before, Schema after, boolean mayDrop, boolean dryRun) {
        this.sql = sql;
        this.before = before;
        this.after = after;
        this.mayDrop = mayDrop;
        this.dryRun = dryRun;
    }

    /** Gives the classes as they are now stored, or throws a conflict that names each property whose values are in the way. */
    public List<DataClass> run(Map<String, DataClass> changedByPlace) {
        changedByPlace.forEach((place, dataClass) -> before.same(dataClass)
                .filter(was -> was.isExternal() != dataClass.isExternal())
                .ifPresent(_ -> problems.add(
                        place + "/table",
                        "%s can't move into or out of a connected database. Make a new class."
                                .formatted(dataClass.name()))));
        problems.throwAs(Failure.CONFLICT);
        // All tables first, as classes may refer to each other.
        changedByPlace.values().stream()
                .filter(dataClass -> before.same(dataClass).isEmpty() && !dataClass.isExternal())
                .forEach(this::create);
        List<DataClass> altered = changedByPlace.entrySet().stream()
                .map(changed -> changed.getValue().isExternal()
                        ? changed.getValue()
                        : alter(changed.getKey(), changed.getValue()))
                .toList();
        for (DataClass dataClass : before.classes())
            if (after.same(dataClass).isEmpty() && !dataClass.isExternal()) drop(dataClass);
        List<Problem> refusals = new ArrayList<>(
                mayDrop ? List.of() : losses.stream().map(LostValues::problem).toList());
        refusals.addAll(problems.list());
        if (!refusals.isEmpty()) throw new Failure(Failure.CONFLICT, refusals);
        return dryRun ? List.copyOf(changedByPlace.values()) : altered;
    }

    /** What {@link #run} deleted, or was refused for. */
    public List<LostValues> losses() {
        return List.copyOf(losses);
    }

    /** The objects that have no value for that property, which all of them lack if the class does. */
    public static long countUnset(DSLContext sql, DataClass dataClass, @Nullable Property property) {
        return sql.fetchCount(
                DSL.table(Tables.name(dataClass)),
                property == null
                        ? DSL.trueCondition()
                        : column(dataClass, property).isNull());
    }

    private void create(DataClass dataClass) {
        sql.execute("""
                create table {0} (id uuid primary key, "createdAt" timestamptz not null, "updatedAt" timestamptz not null,
                                  "createdBy" text not null, "updatedBy" text not null)""", Tables.name(dataClass));
        sql.execute("create index on {0} (\"createdAt\", id)", Tables.name(dataClass));
        // Most row grants are about who made the object.
        sql.execute("create index on {0} (\"createdBy\", \"createdAt\", id)", Tables.name(dataClass));
    }

    private void drop(DataClass dataClass) {
        long objects = count(dataClass, DSL.trueCondition());
        if (objects > 0)
            losses.add(new LostValues(
                    dataClass.name(),
                    objects,
                    new Problem(
                            "",
                            "%s has %s, which would be deleted."
                                    .formatted(dataClass.name(), Texts.count(objects, "object")),
                            Problem.Code.NEEDS_DROP)));
        if (!dryRun && (objects == 0 || mayDrop)) sql.execute("drop table {0} cascade", Tables.name(dataClass));
    }

    private DataClass alter(String place, DataClass dataClass) {
        Optional<DataClass> earlier = before.same(dataClass);
        if (dataClass.isFile() != earlier.filter(DataClass::isFile).isPresent())
            problems.catching(place + "/file", () -> setFile(dataClass));
        earlier.ifPresent(old -> old.definition().properties().stream()
                .filter(property -> dataClass.counterpart(old, property).isEmpty())
                .forEach(property -> dropColumn(place + "/properties", old, property)));
        List<Property> properties = dataClass.definition().properties();
        DataClass altered = dataClass;
        for (int i = 0; i < properties.size(); i++) {
            Property now = properties.get(i);
            Property was =
                    earlier.flatMap(old -> old.counterpart(dataClass, now)).orElse(null);
            // Under a new name, a run that began before the change can't write or read the column as its old type.
            DataClass next = was == null || stillFits(was, now) ? altered : altered.withNewId(now);
            var change = new PropertyChange(
                    place + "/properties/" + i, was, now, dataClass.propertyId(now), next.propertyId(now));
            problems.catching(change.place(), () -> {
                if (dryRun) tryOnACopy(next, change);
                else if (fill(next, change)) new Constraints(sql, after, next, change).update();
            });
            altered = next;
        }
        return altered;
    }

    private void setFile(DataClass dataClass) {
        if (count(dataClass, DSL.trueCondition()) > 0)
            throw Failure.conflict(
                    "%s has objects, so it can't become or stop being a file class.".formatted(dataClass.name()));
        if (dryRun) return;
        for (Property fact : ObjectClass.FILE_FACTS) {
            String change = dataClass.isFile()
                    ? "add column {1} %s not null".formatted(Tables.sqlType(fact.valueType()))
                    : "drop column {1}";
            sql.execute("alter table {0} " + change, Tables.name(dataClass), DSL.name(fact.name()));
        }
    }

    private void dropColumn(String place, DataClass dataClass, Property property) {
        long values = count(dataClass, column(dataClass, property).isNotNull());
        if (values > 0) {
            losses.add(new LostValues(
                    dataClass.name() + "." + property.name(),
                    values,
                    new Problem(
                            place,
                            "Leaving out %s.%s would delete %s. If it only has a new name, rename it instead."
                                    .formatted(dataClass.name(), property.name(), Texts.count(values, "stored value")),
                            Problem.Code.NEEDS_DROP,
                            "To rename it, say renamedFrom. To delete the values, use drop=true.")));
        }
        if (!dryRun)
            sql.execute("alter table {0} drop column {1} cascade", Tables.name(dataClass), column(dataClass, property));
    }

    /** Copies the one column, if its values could be in the way. So the class stays in use, and the rules are those of a real change. */
    private void tryOnACopy(DataClass dataClass, PropertyChange change) {
        boolean refersByDefault =
                change.now().type() == Type.REFERENCE && change.now().defaultValue() != null;
        if (!change.converts()
                && !change.gains(Property::required)
                && !change.gains(Property::unique)
                && !(change.was() == null && refersByDefault)) return;
        var copy = new DataClass(
                "copy_" + change.column(), dataClass.definition(), dataClass.propertyIds(), dataClass.owners());
        sql.execute(
                "create unlogged table {0} as select id%s from {1}".formatted(change.was() == null ? "" : ", {2}"),
                Tables.name(copy),
                Tables.name(dataClass),
                DSL.name(change.oldColumn()));
        if (change.converts()) {
            sql.execute("alter table {0} add primary key (id)", Tables.name(copy));
            sql.execute("analyze {0}", Tables.name(copy));
        }
        fill(copy, change);
    }

    /** Gives the column its values, and throws unless they meet its new constraints. False if some would be lost, and may not be. */
    private boolean fill(DataClass dataClass, PropertyChange change) {
        Property was = change.was();
        Property now = change.now();
        if (was == null) {
            sql.execute(
                    "alter table {0} add column {1} " + Tables.sqlType(now.valueType()),
                    Tables.name(dataClass),
                    column(dataClass, now));
        } else if (change.converts()) {
            Optional<LostValues> loss = new TypeConversion(sql, after, dataClass, was, now).run(change.oldColumn());
            loss.ifPresent(lost -> losses.add(
                    new LostValues(lost.name(), lost.count(), lost.problem().under(change.place()))));
            if (loss.isPresent() && !mayDrop) return false;
        }
        if (was == null || change.gains(Property::required)) fillWithDefault(dataClass, now);
        // A table can't be altered while checks of its rows are still due.
        sql.execute("set constraints all immediate");
        if (change.gains(Property::required)) requireAllSet(dataClass, now);
        if (change.gains(Property::unique)) requireAllDifferent(dataClass, now);
        return true;
    }

    private boolean stillFits(Property was, Property now) {
        return was.type() == now.type()
                && was.list() == now.list()
                && now.values().containsAll(was.values())
                && (now.scale() == null || now.scale().equals(was.scale()))
                && (now.schema() == null || now.schema().equals(was.schema()))
                && (now.type() != Type.REFERENCE
                        || before.target(was).id().equals(after.target(now).id()))
                // Text that gets an index has a shorter limit.
                && (now.type() != Type.STRING || was.unique() || was.indexed() || !(now.unique() || now.indexed()));
    }

    private void fillWithDefault(DataClass dataClass, Property property) {
        JsonNode value = property.initialValue();
        if (value.isNull()) return;
        if (property.type() == Type.REFERENCE)
            new TypeConversion(sql, after, dataClass, property, property).requireTargets(value);
        sql.execute(
                "update {0} set {1} = (select v from json_to_record({2}) as r(v %s)) where {1} is null"
                        .formatted(Tables.sqlType(property.valueType())),
                Tables.name(dataClass),
                column(dataClass, property),
                DSL.val(Database.json(Json.object().set("v", Tables.toStored(property, value)))));
    }

    private void requireAllSet(DataClass dataClass, Property property) {
        long unset = count(dataClass, column(dataClass, property).isNull());
        if (unset > 0)
            throw Failure.conflict("%s can't be required: it is unset in %s. Give it a default, or set it there first."
                    .formatted(property.name(), Texts.count(unset, "object")));
    }

    private void requireAllDifferent(DataClass dataClass, Property property) {
        org.jooq.Field<Object> column = column(dataClass, property);
        if (sql.fetchExists(DSL.selectOne()
                .from(Tables.name(dataClass))
                .where(column.isNotNull())
                .groupBy(column)
                .having(DSL.count().gt(1))))
            throw Failure.conflict("%s can't be unique: some objects share a value.".formatted(property.name()));
    }

    /** Under the lock that the change will take anyway, so that no write slips in between the count and the change. */
    private long count(DataClass dataClass, org.jooq.Condition condition) {
        if (!dryRun) sql.execute("lock table {0} in access exclusive mode", Tables.name(dataClass));
        return sql.fetchCount(DSL.table(Tables.name(dataClass)), condition);
    }

    private static org.jooq.Field<Object> column(DataClass dataClass, Property property) {
        return DSL.field(DSL.name(dataClass.propertyId(property)));
    }
}
