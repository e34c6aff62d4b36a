package dev.sluice.data.external;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.filter.Filter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Compares values in a connected database as Sluice does, whatever the collations of its columns are. */
record TextSql(DatabaseDriver.Server server) {
    boolean isPostgres() {
        return server.dialect() == Dialect.POSTGRESQL;
    }

    /** Equal only to the same characters, and ordered by code point. */
    Sql exact(Sql text) {
        return Sql.format(
                isPostgres() ? "cast({} as text) collate \"C\"" : "cast(convert({} using utf8mb4) as binary)", text);
    }

    /** The SQL equivalent of {@link Texts#fold}. Without ICU, PostgreSQL knows only the letters of the database's own locale. */
    private Sql lowerCase(Sql text) {
        if (!isPostgres())
            return Sql.format(
                    "replace(lower(replace(convert({} using utf8mb4) collate utf8mb4_unicode_520_ci, 'İ', 'i\u0307')), 'ς', 'σ')",
                    text);
        Sql lower = Sql.format(
                "lower(cast({} as text) collate \"%s\")".formatted(server.hasIcu() ? "und-x-icu" : "default"), text);
        return server.isUnicode() ? Sql.format("replace({}, 'ς', 'σ')", lower) : lower;
    }

    /** Ordered by code point, ignoring case. */
    Sql folded(Sql text) {
        return exact(lowerCase(text));
    }

    Sql contains(Sql text, String part) {
        return Sql.format(
                isPostgres() ? "strpos({}, {}) > 0" : "instr({}, {}) > 0", folded(text), folded(Sql.param(part)));
    }

    /** @param word has only letters and digits */
    Sql hasWord(Sql text, String word, Filter.Words.Match match) {
        String edge = isPostgres() ? "[^[:alnum:]]" : "[^\\p{L}\\p{Nd}]";
        String pattern = "(^|%s)%s".formatted(edge, word)
                + (match == Filter.Words.Match.WHOLE_WORDS ? "($|%s)".formatted(edge) : "");
        return Sql.format(
                isPostgres() ? "{} ~ {}" : "convert({} using utf8mb4) collate utf8mb4_bin regexp {}",
                lowerCase(text),
                Sql.param(pattern));
    }

    /** Text whose least and greatest are those of the folded texts. {@link #fromOrdered} gives the text back. */
    Sql ordered(Sql text) {
        return isPostgres()
                ? Sql.format(
                        "(encode(convert_to({}, 'UTF8'), 'hex') || ' ' || encode(convert_to({}, 'UTF8'), 'hex')) collate \"C\"",
                        folded(text),
                        exact(text))
                : Sql.format("concat(hex({}), ' ', hex({}))", folded(text), exact(text));
    }

    static String fromOrdered(String ordered) {
        return new String(HexFormat.of().parseHex(ordered.substring(ordered.indexOf(' ') + 1)), UTF_8);
    }

    /** Whether the column has one of these values. An index on it can answer that. */
    Sql isAmong(MappedColumn column, String alias, Collection<JsonNode> values) {
        List<String> texts = values.stream()
                // As a string, a UUID has only the spelling that it is read in.
                .filter(value -> column.kind() != Kind.UUID
                        || column.property().type() == Type.REFERENCE
                        || value.stringValue().equals(Texts.fold(value.stringValue())))
                .flatMap(value -> column.spelled(value).stream())
                .toList();
        if (texts.isEmpty()) return RowSql.FALSE;
        Kind kind = column.kind();
        Sql exactly = kind == Kind.TEXT || kind == Kind.ENUM || kind == Kind.OTHER
                ? isExactly(column.value(alias), texts)
                : RowSql.TRUE;
        if (kind == Kind.OTHER) return exactly;
        Sql tested = kind == Kind.FLOAT || kind == Kind.BOOLEAN ? column.value(alias) : column.raw(alias);
        Sql found;
        if (!isPostgres())
            found = Sql.format(
                    "{} in ({})",
                    tested,
                    Sql.join(", ", texts.stream().map(column::compared).toList()));
        // Left untyped, a text takes the column's own type.
        else if (texts.size() == 1)
            found = Sql.format(
                    "{} = {}",
                    tested,
                    exactly.equals(RowSql.TRUE) ? column.compared(texts.getFirst()) : untyped(texts.getFirst()));
        else
            found = Sql.format(
                    "{} = any({})",
                    tested,
                    exactly.equals(RowSql.TRUE) ? array(column, texts) : untyped(arrayOf(texts)));
        return column.column().collation() == null || exactly.equals(RowSql.TRUE)
                ? found
                : Sql.format("({} and {})", found, exactly);
    }

    private Sql isExactly(Sql text, List<String> texts) {
        return isPostgres()
                ? Sql.format("{} = any(cast({} as text[]))", exact(text), untyped(arrayOf(texts)))
                : Sql.format(
                        "{} in ({})",
                        exact(text),
                        Sql.join(", ", texts.stream().map(Sql::param).toList()));
    }

    /** In PostgreSQL, any number of values as one parameter. */
    static Sql array(MappedColumn column, List<String> texts) {
        return Sql.format("cast({} as " + column.postgresType() + "[])", untyped(arrayOf(texts)));
    }

    private static Sql untyped(String text) {
        return Sql.param(new DatabaseSession.Untyped(text));
    }

    private static String arrayOf(List<String> texts) {
        return texts.stream()
                .map(text -> '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(joining(",", "{", "}"));
    }
}
