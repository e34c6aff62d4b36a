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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Changes the tables to fit changed classes, in the caller's transaction. It never loses a value unless told it may. */
public final class Migration {
    /** A text search vector can't hold much more than this. */
    private static final int SEARCHED_CHARACTERS = 200_000;

    private final DSLContext sql;
    private final Schema before;
    private final Schema after;
    private final boolean mayDrop;
    private final Problems problems = new Problems();

    public Migration(DSLContext sql, Schema before, Schema after, boolean mayDrop) {
        this.sql = sql;
        this.before = before;
        this.after = after;
        this.mayDrop = mayDrop;
    }

    /** Gives the classes as they are now stored, or throws a conflict that names each property whose values are in the way. */
    public List<DataClass> run(Map<String, DataClass> changedByPlace) {
        // All tables first, as classes may refer to each other.
        changedByPlace.values().stream()
                .filter(dataClass -> before.same(dataClass).isEmpty())
                .forEach(this::create);
        List<DataClass> altered = changedByPlace.entrySet().stream()
                .map(changed -> alter(changed.getKey(), changed.getValue()))
                .toList();
        for (DataClass dataClass : before.classes()) if (after.same(dataClass).isEmpty()) drop(dataClass);
        problems.throwAs(Failure.CONFLICT);
        return altered;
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
        if (objects > 0 && !mayDrop)
            problems.add(new Problem(
                    "",
                    "%s has %s, which would be deleted.".formatted(dataClass.name(), Texts.count(objects, "object")),
                    Problem.Code.NEEDS_DROP));
        else sql.execute("drop table {0} cascade", Tables.name(dataClass));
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
            problems.catching(place + "/properties/" + i, () -> change(next, was, now, dataClass.propertyId(now)));
            altered = next;
        }
        return altered;
    }

    private void setFile(DataClass dataClass) {
        if (count(dataClass, DSL.trueCondition()) > 0)
            throw Failure.conflict(
                    "%s has objects, so it can't become or stop being a file class.".formatted(dataClass.name()));
        for (Property fact : ObjectClass.FILE_FACTS) {
            String change = dataClass.isFile()
                    ? "add column {1} %s not null".formatted(Tables.sqlType(fact.valueType()))
                    : "drop column {1}";
            sql.execute("alter table {0} " + change, Tables.name(dataClass), DSL.name(fact.name()));
        }
    }

    private void dropColumn(String place, DataClass dataClass, Property property) {
        long values = count(dataClass, column(dataClass, property).isNotNull());
        if (values > 0 && !mayDrop) {
            problems.add(new Problem(
                    place,
                    "Leaving out %s.%s would delete %s. If it only has a new name, rename it instead."
                            .formatted(dataClass.name(), property.name(), Texts.count(values, "stored value")),
                    Problem.Code.NEEDS_DROP,
                    "To rename it, say renamedFrom. To delete the values, use drop=true."));
        }
        sql.execute("alter table {0} drop column {1} cascade", Tables.name(dataClass), column(dataClass, property));
    }

    private void change(DataClass dataClass, @Nullable Property was, Property now, String oldColumn) {
        org.jooq.Field<Object> column = column(dataClass, now);
        boolean converts = !oldColumn.equals(column.getName());
        if (was == null)
            sql.execute(
                    "alter table {0} add column {1} " + Tables.sqlType(now.valueType()),
                    Tables.name(dataClass),
                    column);
        else if (converts) new TypeConversion(sql, after, dataClass, was, now).run(oldColumn, mayDrop);
        // A new or converted column has no constraints yet.
        Predicate<Predicate<Property>> had = flag -> was != null && !converts && flag.test(was);

        if (was == null || (now.required() && !had.test(Property::required))) fillWithDefault(dataClass, now);
        // A table can't be altered while checks of its rows are still due.
        sql.execute("set constraints all immediate");
        if (now.required() != had.test(Property::required)) setRequired(dataClass, now);
        if (now.unique() != had.test(Property::unique)) setUnique(dataClass, now);
        if (isIndexed(now) != had.test(Migration::isIndexed)) setIndexed(dataClass, now);
        if (now.searchable() != had.test(Property::searchable)) setSearchable(dataClass, now);
        if (now.type() == Type.REFERENCE && !now.list() && !had.test(_ -> true)) {
            // Deferred, so that objects which refer to each other can be saved in any order.
            sql.execute(
                    "alter table {0} add constraint {1} foreign key ({2}) references {3} deferrable initially deferred",
                    Tables.name(dataClass),
                    DSL.name(column.getName() + "_refers"),
                    column,
                    Tables.name(after.target(now)));
        }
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

    /** Deleting an object looks for those that refer to it, so references always have an index. */
    private static boolean isIndexed(Property property) {
        return property.indexed() || property.type() == Type.REFERENCE;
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

    private void setRequired(DataClass dataClass, Property property) {
        long unset = property.required()
                ? count(dataClass, column(dataClass, property).isNull())
                : 0;
        if (unset > 0) {
            throw Failure.conflict("%s can't be required: it is unset in %s. Give it a default, or set it there first."
                    .formatted(property.name(), Texts.count(unset, "object")));
        }
        sql.execute(
                "alter table {0} alter column {1} %s not null".formatted(property.required() ? "set" : "drop"),
                Tables.name(dataClass),
                column(dataClass, property));
    }

    private void setUnique(DataClass dataClass, Property property) {
        org.jooq.Field<Object> column = column(dataClass, property);
        org.jooq.Name constraint = DSL.name(column.getName() + "_unique");
        if (!property.unique()) {
            sql.execute("alter table {0} drop constraint {1}", Tables.name(dataClass), constraint);
        } else if (sql.fetchExists(DSL.selectOne()
                .from(Tables.name(dataClass))
                .where(column.isNotNull())
                .groupBy(column)
                .having(DSL.count().gt(1)))) {
            throw Failure.conflict("%s can't be unique: some objects share a value.".formatted(property.name()));
        } else {
            // Checked when a statement ends, so that two objects can swap values.
            sql.execute(
                    "alter table {0} add constraint {1} unique ({2}) deferrable",
                    Tables.name(dataClass), constraint, column);
        }
    }

    private void setIndexed(DataClass dataClass, Property property) {
        org.jooq.Field<Object> column = column(dataClass, property);
        String index = column.getName() + "_index";
        if (!isIndexed(property)) sql.execute("drop index {0}", DSL.name("objects", index));
        else if (property.list())
            sql.execute("create index {0} on {1} using gin ({2})", DSL.name(index), Tables.name(dataClass), column);
        // With the creation order in it, a filtered page is read straight off the index.
        else
            sql.execute(
                    "create index {0} on {1} ({2}, \"createdAt\", id)",
                    DSL.name(index), Tables.name(dataClass), column);
    }

    private void setSearchable(DataClass dataClass, Property property) {
        org.jooq.Name words = DSL.name(Tables.wordsColumn(dataClass.propertyId(property)));
        if (!property.searchable()) {
            sql.execute("alter table {0} drop column {1}", Tables.name(dataClass), words);
            return;
        }
        org.jooq.Field<?> text = DSL.field("left({0}, %d)".formatted(SEARCHED_CHARACTERS), column(dataClass, property));
        sql.execute(
                "alter table {0} add column {1} tsvector generated always as (to_tsvector('simple', {2})) stored",
                Tables.name(dataClass), words, Tables.words(text));
        sql.execute("create index on {0} using gin ({1})", Tables.name(dataClass), words);
    }

    /** Under the lock that the change will take anyway, so that no write slips in between the count and the change. */
    private long count(DataClass dataClass, org.jooq.Condition condition) {
        sql.execute("lock table {0} in access exclusive mode", Tables.name(dataClass));
        return sql.fetchCount(DSL.table(Tables.name(dataClass)), condition);
    }

    private static org.jooq.Field<Object> column(DataClass dataClass, Property property) {
        return DSL.field(DSL.name(dataClass.propertyId(property)));
    }
}
