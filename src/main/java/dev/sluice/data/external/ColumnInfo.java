package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sluice.value.Named;
import dev.sluice.value.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a connected database.
 *
 * @param type as the database spells it, with its length
 * @param baseType its type's plain name, or that of the type under its domain
 * @param initial the SQL of its default
 * @param isCounted the database numbers new rows in it
 * @param isComputed the database works it out from other columns
 * @param labels those of an enum
 * @param collation MySQL's name for it. In PostgreSQL, set only where equal texts may differ
 */
@SchemaName("DatabaseColumn")
public record ColumnInfo(
        String name,
        String type,
        boolean nullable,
        @Nullable String comment,
        @JsonIgnore String baseType,
        @JsonIgnore Kind kind,
        @JsonIgnore @Nullable String initial,
        @JsonIgnore boolean isCounted,
        @JsonIgnore boolean isComputed,
        @JsonIgnore List<String> labels,
        @JsonIgnore @Nullable String collation)
        implements Named {
    /** The types that Sluice treats alike. */
    public enum Kind {
        TEXT,
        ENUM,
        UUID,
        INTEGER,
        DECIMAL,
        FLOAT,
        BOOLEAN,
        DATE,
        /** A time without a zone. */
        TIMESTAMP,
        INSTANT,
        JSON,
        /** MySQL's, whose text is hexadecimal. */
        BINARY,
        OTHER
    }

    private static final Pattern SIZE = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");

    static Kind kindInPostgres(String baseType) {
        return switch (baseType) {
            case "text", "varchar", "bpchar", "citext", "name" -> Kind.TEXT;
            case "enum" -> Kind.ENUM;
            case "uuid" -> Kind.UUID;
            case "int2", "int4", "int8" -> Kind.INTEGER;
            case "numeric" -> Kind.DECIMAL;
            case "float4", "float8" -> Kind.FLOAT;
            case "bool" -> Kind.BOOLEAN;
            case "date" -> Kind.DATE;
            case "timestamp" -> Kind.TIMESTAMP;
            case "timestamptz" -> Kind.INSTANT;
            case "json", "jsonb" -> Kind.JSON;
            default -> Kind.OTHER;
        };
    }

    static Kind kindInMysql(String baseType, String type) {
        if (type.equals("tinyint(1)") || type.equals("bit(1)")) return Kind.BOOLEAN;
        return switch (baseType) {
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
            case "enum" -> Kind.ENUM;
            case "uuid" -> Kind.UUID;
            case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" -> Kind.INTEGER;
            case "decimal" -> Kind.DECIMAL;
            case "float", "double" -> Kind.FLOAT;
            case "date" -> Kind.DATE;
            case "datetime", "timestamp" -> Kind.TIMESTAMP;
            case "json" -> Kind.JSON;
            case "time", "set", "inet4", "inet6" -> Kind.OTHER;
            default -> Kind.BINARY;
        };
    }

    /** Of a decimal that has one. */
    Optional<Integer> scale() {
        return SIZE.matcher(type)
                .results()
                .findFirst()
                .filter(_ -> kind == Kind.DECIMAL)
                .map(size -> Integer.valueOf(requireNonNullElse(size.group(2), "0")));
    }

    /** The most characters of a text that has a limit. */
    Optional<Integer> length() {
        return SIZE.matcher(type)
                .results()
                .findFirst()
                .filter(_ -> kind == Kind.TEXT)
                .map(size -> Integer.valueOf(size.group(1)));
    }

    /** Whether a new row gets a value in it without being given one. */
    boolean fillsItself() {
        return isCounted || isComputed || initial != null;
    }

    /** Whether it holds numbers that don't fit in 64 bits with a sign. */
    boolean exceedsInteger() {
        return (baseType.equals("bigint") && type.contains("unsigned")) || type.equals("bit(64)");
    }
}
