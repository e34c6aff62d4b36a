package dev.sluice.data.sql;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells a model which tables it can query. */
public record SqlDescription(List<SqlQuery.Table> tables, Dialect dialect) {
    /** Words that a query reads as something else unless they are in quotes. */
    private static final Set<String> RESERVED = Set.copyOf(Texts.words("""
            all and any array as asc between both by case cast cross current current_date current_time current_timestamp default desc distinct
            distinctrow else end except exists false fetch for from full group having ilike in inner intersect interval into is join lateral
            leading left like limit localtime localtimestamp natural not null offset on only or order outer returning right select set some table
            tablesample then trailing true unbounded union unique unknown user using values when where window with xor"""));

    @Override
    public String toString() {
        return tables.stream().map(this::table).collect(Collectors.joining("\n\n"));
    }

    private String table(SqlQuery.Table table) {
        return name(table.dataClass().name())
                + comment(table.dataClass().definition().description())
                + table.columns().stream()
                        .map(column -> "\n  " + name(column.name()) + " " + type(column, table)
                                + comment(column.description()))
                        .collect(Collectors.joining())
                + (table.hasId()
                        ? ""
                        : "\n  -- It has no id to join on, as its key is personal data that you may not see.");
    }

    private String name(String name) {
        return RESERVED.contains(Texts.fold(name)) ? dialect.quoted(name) : name;
    }

    private static String comment(@Nullable String description) {
        return description == null || description.isBlank()
                ? ""
                : " -- " + description.strip().replaceAll("\\s+", " ");
    }

    private String type(Property column, SqlQuery.Table table) {
        boolean isPostgres = dialect == Dialect.POSTGRESQL;
        boolean isOwn = table.dataClass().database().isEmpty();
        if (column.name().equals(ObjectClass.ID.name())) return isOwn ? "uuid primary key" : "primary key";
        String type = switch (column.type()) {
            case STRING, ENUM -> "text";
            case DATETIME -> isPostgres ? "timestamp" : "datetime";
            case JSON -> isPostgres ? "jsonb" : "json";
            case REFERENCE -> isOwn ? "uuid" : "key";
            case INTEGER -> isOwn ? "bigint" : "integer";
            default -> column.type().toString();
        };
        if (column.list() && column.type() != Type.JSON) type += "[]";
        if (column.type() == Type.ENUM) return type + " in ('" + String.join("', '", column.values()) + "')";
        String target = column.objectClass();
        return target != null
                        && tables.stream()
                                .anyMatch(other -> other.dataClass().name().equals(target) && other.hasId())
                ? type + " references " + name(target) + "(id)"
                : type;
    }
}
