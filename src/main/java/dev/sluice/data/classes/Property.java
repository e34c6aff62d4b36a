package dev.sluice.data.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Problems;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Derived;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One value that every object of a class has a place for.
 *
 * @param isExternal whether its class is a table in a connected database
 */
public record Property(
        @Name String name,
        @Nullable String label,

        @Help("Agents read this to learn what belongs here.") @EditedAs(Control.TEXT_AREA) @Nullable
        String description,

        @EditedAs(Control.NONE) @Nullable String renamedFrom,
        Type type,
        boolean list,
        @VisibleWhen(setting = "type", is = "enum") List<String> values,

        @Key("class") @VisibleWhen(setting = "type", is = "reference") @EditedAs(Control.CLASS_PICKER) @Nullable
        String objectClass,

        @Range(max = 100) @VisibleWhen(setting = "type", is = "decimal") @Nullable
        Integer scale,

        @VisibleWhen(setting = "type", is = "json") @EditedAs(Control.TEXT_AREA) @Nullable
        JsonNode schema,

        boolean required,

        @Key("default") @EditedAs(Control.DECLARED_VALUE) @Nullable
        JsonNode defaultValue,

        boolean unique,
        boolean indexed,
        @VisibleWhen(setting = "type", is = "string") boolean searchable,

        @Help("Marked properties are hidden from agents until someone selects them.") @Nullable
        Gdpr gdpr,

        @Help(
                "Only people whom you trust put values here, so agents may send to them. An agent's write to it must be vouched for.")
        boolean trusted,

        @Help("In a connected database: its column, where that has another name.") @Nullable
        String column,

        @Help("In a connected database: Sluice reads it, and never writes it.")
        boolean readOnly,

        @Help("In a connected database: its column is in the table's primary key, so each id has its value.")
        boolean primaryKey,

        @Derived boolean isExternal)
        implements Typed {

    /** PostgreSQL's limit for an index entry is a little higher. */
    private static final int MAX_INDEXED_BYTES = 2_000;

    public enum Gdpr {
        PERSONAL,
        SENSITIVE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One with no other settings. */
    public static Property of(String name, Type type) {
        return new Property(
                name, null, null, null, type, false, List.of(), null, null, null, false, null, false, false, false,
                null, false, null, false, false, false);
    }

    Property inExternalTable() {
        return inExternalTable(gdpr);
    }

    Property inExternalTable(@Nullable Gdpr mark) {
        return new Property(
                name,
                label,
                description,
                renamedFrom,
                type,
                list,
                values,
                objectClass,
                scale,
                schema,
                required,
                defaultValue,
                unique,
                indexed,
                searchable,
                mark,
                trusted,
                column,
                readOnly,
                primaryKey,
                true);
    }

    public boolean isId() {
        return name.equals(ObjectClass.ID.name());
    }

    public String columnName() {
        return requireNonNullElse(column, name);
    }

    @Override
    public ValueType valueType() {
        return Typed.super.valueType().withAnyKey(isExternal);
    }

    @Override
    public JsonNode accept(JsonNode given, ValueType.Spelling spelling) {
        JsonNode value = Typed.super.accept(given, spelling);
        if (type != Type.STRING) return value;
        for (JsonNode text : list ? value.values() : List.of(value)) {
            try {
                ValueType.storable(text);
            } catch (Failure wrong) {
                throw Failure.validation("%s %s.".formatted(name, wrong.getMessage()));
            }
            if ((unique || indexed) && !isExternal && text.stringValue("").getBytes(UTF_8).length > MAX_INDEXED_BYTES) {
                throw Failure.validation(
                        "%s is indexed, so it can be at most %d bytes long.".formatted(name, MAX_INDEXED_BYTES));
            }
        }
        return value;
    }

    /** Whether a new object must be given a value for it. */
    public boolean needsValue() {
        return required && defaultValue == null;
    }

    void check(String place, Problems problems) {
        checkDeclaration(place, problems);
        if (searchable && (type != Type.STRING || list))
            problems.add(place + "/searchable", "Only a single string can be searchable.");
        if (unique && !valueType().hasOrder()) problems.add(place + "/unique", "A list or json can't be unique.");
        if (!isExternal && (column != null || readOnly || primaryKey))
            problems.add(
                    place + (readOnly ? "/readOnly" : primaryKey ? "/primaryKey" : "/column"),
                    "This is only for a class on a table in a connected database.");
        if (isExternal && list) problems.add(place + "/list", "A column of a connected database can't be a list.");
        if (readOnly && (required || defaultValue != null))
            problems.add(place + "/readOnly", "A property that is read only can't be required or have a default.");
        if (indexed && type == Type.JSON) problems.add(place + "/indexed", "json can't be indexed.");
    }

    /** An object is also created where no binding can run, such as in a migration. */
    @Override
    public void checkDeclaration(String place, Problems problems) {
        if (hasBoundDefault())
            problems.add(
                    place + "/default",
                    "A property's default can't be a binding. createdBy and createdAt are set by themselves.");
        Typed.super.checkDeclaration(place, problems);
    }
}
