package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.Property;
import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.ShapeWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes properties of one table's columns. */
final class PropertyProposal {
    private static final Pattern LITERAL =
            Pattern.compile("(?i)b?'((?:[^'\\\\]|'')*+)'(?:::[\\w .\"]+)?|\\(?(-?\\d+(?:\\.\\d+)?|true|false)\\)?");
    private static final List<String> BUILT_IN = List.of("id", "createdAt", "updatedAt", "createdBy", "updatedBy");

    private final DatabaseClient client;
    private final TableInfo table;

    /** In lower case. */
    private final Set<String> taken = new HashSet<>();

    PropertyProposal(DatabaseClient client, TableInfo table, List<String> inUse) {
        this.client = client;
        this.table = table;
        Stream.concat(BUILT_IN.stream(), inUse.stream()).forEach(name -> taken.add(Texts.fold(name)));
    }

    /** Whether the id says all there is to say of it: it is the whole key, the database makes it, and it needs no mark. */
    boolean isOnlyId(ColumnInfo column, Optional<String> target) {
        return table.key().equals(List.of(column.name()))
                && target.isEmpty()
                && isMadeKey(column)
                && PersonalColumns.mark(table, column).isEmpty();
    }

    private boolean isMadeKey(ColumnInfo column) {
        return client.address().isPostgres()
                ? column.fillsItself()
                : column.isCounted() || String.valueOf(column.initial()).contains("uuid");
    }

    /** @param target the class that it refers to, if it does */
    ObjectNode of(ColumnInfo column, Optional<String> target, Optional<Property.Gdpr> mark) {
        ObjectNode json = Json.object().put("name", name(column));
        if (column.comment() != null) json.put("description", column.comment());
        json.setAll(typed(column, target));
        mark.ifPresent(found -> json.put("gdpr", found.toString()));
        if (!json.path("name").stringValue().equals(column.name())) json.put("column", column.name());
        if (json.path("type").stringValue().equals("string")
                && column.kind() == Kind.TEXT
                && column.length().isPresent()
                && !json.path("gdpr").stringValue("").equals(Property.Gdpr.SENSITIVE.toString()))
            json.put("searchable", true);
        return json;
    }

    /** For a column whose type has changed. What people have said of the property stays. */
    ObjectNode retyped(Property property, ColumnInfo column, Optional<String> target) {
        return ShapeWriter.write(property)
                .asObject()
                .retain("name", "label", "description", "gdpr", "column")
                .setAll(typed(column, target));
    }

    private String name(ColumnInfo column) {
        String name = column.name().strip().replaceAll("[^\\p{L}\\p{M}\\p{Nd}_]+", "_");
        if (name.equalsIgnoreCase("id")) name = "key";
        else if (BUILT_IN.stream().anyMatch(name::equalsIgnoreCase))
            name = Texts.fold(name.substring(0, 7) + "_" + name.substring(7));
        String start = Texts.head(name.matches("\\p{L}.*") ? name : "column_" + name, 60);
        return Stream.iterate(1, n -> n + 1)
                .map(n -> n == 1 ? start : start + "_" + n)
                .filter(free -> taken.add(Texts.fold(free)))
                .findFirst()
                .orElseThrow();
    }

    private ObjectNode typed(ColumnInfo column, Optional<String> target) {
        Type type = target.isPresent() ? Type.REFERENCE : typeOf(column);
        ObjectNode json = Json.object().put("type", type.toString());
        target.ifPresent(name -> json.put("class", name));
        if (type == Type.ENUM) json.set("values", Json.of(column.labels()));
        if (type == Type.DECIMAL)
            column.scale()
                    .filter(scale -> scale <= 100)
                    .or(() -> Optional.of(0).filter(_ -> column.exceedsInteger()))
                    .ifPresent(scale -> json.put("scale", scale));
        boolean isKey = table.key().contains(column.name());
        boolean isForeign = column.kind() == Kind.OTHER || (column.kind() == Kind.BINARY && target.isEmpty());
        if (column.isComputed() || (column.isCounted() && !isKey) || (isForeign && !isKey)) json.put("readOnly", true);
        else if (table.whyReadOnly().isEmpty()) {
            if (isKey ? !isMadeKey(column) : !column.nullable() && !column.fillsItself()) json.put("required", true);
            if (!isKey && target.isEmpty()) literalDefault(column, type).ifPresent(value -> json.set("default", value));
        }
        if (type != Type.JSON && table.isUnique(column.name())) json.put("unique", true);
        return json;
    }

    private static Type typeOf(ColumnInfo column) {
        return switch (column.kind()) {
            case TEXT, UUID, BINARY, OTHER -> Type.STRING;
            case ENUM -> column.labels().isEmpty() ? Type.STRING : Type.ENUM;
            case INTEGER -> column.exceedsInteger() ? Type.DECIMAL : Type.INTEGER;
            case DECIMAL, FLOAT -> Type.DECIMAL;
            case BOOLEAN -> Type.BOOLEAN;
            case DATE -> Type.DATE;
            case TIMESTAMP, INSTANT -> Type.DATETIME;
            case JSON -> Type.JSON;
        };
    }

    /** So that a new object shows it before it is saved, and in a rehearsal. Any other default is left to the database. */
    private static Optional<JsonNode> literalDefault(ColumnInfo column, Type type) {
        Matcher literal = LITERAL.matcher(requireNonNullElse(column.initial(), ""));
        if (!literal.matches() || type == Type.JSON || type == Type.DATETIME) return Optional.empty();
        String text =
                literal.group(1) == null ? literal.group(2) : literal.group(1).replace("''", "'");
        JsonNode given = Json.of(type == Type.BOOLEAN ? String.valueOf(text.matches("(?i)1|true")) : text);
        return Failure.attempt(() -> new ValueType(type, false, column.labels(), null, null)
                        .accept(given, ValueType.Spelling.TEXT_TOO))
                .filter(value -> !Binding.isIn(value));
    }
}
