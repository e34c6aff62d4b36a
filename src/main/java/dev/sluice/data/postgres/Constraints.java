package dev.sluice.data.postgres;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Type;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.impl.DSL;

/** Adds and drops the constraints and indexes of one column, whose values are known to meet them. */
record Constraints(DSLContext sql, Schema schema, DataClass dataClass, PropertyChange change) {
    /** A text search vector can't hold much more than this. */
    private static final int SEARCHED_CHARACTERS = 200_000;

    void update() {
        Property now = change.now();
        if (now.required() != change.had(Property::required)) setRequired(now.required());
        if (now.unique() != change.had(Property::unique)) setUnique(now.unique());
        if (isIndexed(now) != change.had(Constraints::isIndexed)) setIndexed(isIndexed(now));
        if (now.searchable() != change.had(Property::searchable)) setSearchable(now.searchable());
        if (now.type() == Type.REFERENCE && !now.list() && !change.had(_ -> true)) {
            // Deferred, so that objects which refer to each other can be saved in any order.
            sql.execute(
                    "alter table {0} add constraint {1} foreign key ({2}) references {3} deferrable initially deferred",
                    table(), DSL.name(change.column() + "_refers"), column(), Tables.name(schema.target(now)));
        }
    }

    /** Deleting an object looks for those that refer to it, so references always have an index. */
    private static boolean isIndexed(Property property) {
        return property.indexed() || property.type() == Type.REFERENCE;
    }

    private void setRequired(boolean required) {
        sql.execute(
                "alter table {0} alter column {1} %s not null".formatted(required ? "set" : "drop"), table(), column());
    }

    private void setUnique(boolean unique) {
        Name constraint = DSL.name(change.column() + "_unique");
        // Checked when a statement ends, so that two objects can swap values.
        if (unique)
            sql.execute("alter table {0} add constraint {1} unique ({2}) deferrable", table(), constraint, column());
        else sql.execute("alter table {0} drop constraint {1}", table(), constraint);
    }

    private void setIndexed(boolean indexed) {
        String index = change.column() + "_index";
        if (!indexed) sql.execute("drop index {0}", DSL.name("objects", index));
        else if (change.now().list())
            sql.execute("create index {0} on {1} using gin ({2})", DSL.name(index), table(), column());
        // With the creation order in it, a filtered page is read straight off the index.
        else sql.execute("create index {0} on {1} ({2}, \"createdAt\", id)", DSL.name(index), table(), column());
    }

    private void setSearchable(boolean searchable) {
        Name words = DSL.name(Tables.wordsColumn(change.column()));
        if (!searchable) {
            sql.execute("alter table {0} drop column {1}", table(), words);
            return;
        }
        Field<?> text = DSL.field("left({0}, %d)".formatted(SEARCHED_CHARACTERS), column());
        sql.execute(
                "alter table {0} add column {1} tsvector generated always as (to_tsvector('simple', {2})) stored",
                table(), words, Tables.words(text));
        sql.execute("create index on {0} using gin ({1})", table(), words);
    }

    private Name table() {
        return Tables.name(dataClass);
    }

    private Field<Object> column() {
        return DSL.field(DSL.name(change.column()));
    }
}
