package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes classes of a connected database's tables, for someone to review. */
final class ClassProposal {
    private final DatabaseClient client;
    private final List<TableInfo> tables;
    private final Map<String, TableInfo> byFullName = new HashMap<>();

    /** By a column's name, the tables in which it is a foreign key. */
    private final Map<String, List<TableInfo>> withForeignKey = new HashMap<>();

    private final Schema schema;

    /** By a table's full name, the class that the author already has on it. */
    private final Map<String, ObjectClass> existing = new HashMap<>();

    /** By a table's full name, what its class is called. */
    private final Map<String, String> names = new HashMap<>();

    ClassProposal(DatabaseClient client, List<TableInfo> tables, Schema schema, User author) {
        this.client = client;
        this.tables = tables;
        tables.forEach(table -> byFullName.put(table.fullName(), table));
        for (TableInfo table : tables)
            for (TableInfo.ForeignKey foreign : table.foreignKeys())
                foreign.columns()
                        .forEach(column -> withForeignKey
                                .computeIfAbsent(column, _ -> new ArrayList<>())
                                .add(table));
        this.schema = schema;
        for (DataClass dataClass : schema.classes()) {
            ExternalTable table = dataClass.definition().table();
            if (table == null || !table.database().equals(client.name()) || !dataClass.isEditedBy(author)) continue;
            existing.putIfAbsent(fullName(table.schema(), table.name()), dataClass.definition());
        }
        existing.forEach((table, objectClass) -> names.put(table, objectClass.name()));
    }

    private String fullName(@Nullable String in, String table) {
        String own = client.server().schema();
        String known = requireNonNullElse(in, own);
        return !client.address().isPostgres() && known.equals(own) ? table : known + "." + table;
    }

    List<ObjectClass> classes(List<String> wanted) {
        var problems = new Problems();
        Set<TableInfo> chosen = new LinkedHashSet<>();
        for (int i = 0; i < wanted.size(); i++) {
            String name = wanted.get(i);
            problems.catching("/tables/" + i, () -> chosen.add(find(name)));
        }
        problems.throwAs(Failure.VALIDATION);
        List<String> taken = new ArrayList<>(schema.names());
        for (TableInfo table : chosen) taken.add(names.computeIfAbsent(table.fullName(), _ -> className(table, taken)));
        return chosen.stream().map(this::classOf).toList();
    }

    /** An exact name wins. */
    private TableInfo find(String name) {
        List<Predicate<TableInfo>> ways = List.of(
                table -> table.fullName().equals(name) || table.fullName().equals(fullName(null, name)),
                table -> table.name().equals(name),
                table -> table.name().equalsIgnoreCase(name) || table.fullName().equalsIgnoreCase(name));
        for (Predicate<TableInfo> way : ways) {
            List<TableInfo> found = tables.stream().filter(way).toList();
            if (found.size() == 1) return found.getFirst();
            if (found.size() > 1)
                throw Failure.validation("%s can be more than one table. %s"
                        .formatted(
                                Json.quoted(name),
                                Texts.choices(
                                        found.stream().map(TableInfo::fullName).toList())));
        }
        throw Failure.validation("There is no table %s that the database's account may read. %s"
                .formatted(
                        Json.quoted(name),
                        Texts.choices(tables.stream().map(TableInfo::name).toList())));
    }

    private String className(TableInfo table, List<String> taken) {
        String plain = pascalCase(table.name());
        Predicate<String> isTaken = name -> taken.stream().anyMatch(name::equalsIgnoreCase);
        if (!isTaken.test(plain)) return plain;
        boolean isElsewhere =
                table.schema() != null && !table.schema().equals(client.server().schema());
        String longer = pascalCase((isElsewhere ? table.schema() : client.name()) + "_" + plain);
        return Stream.iterate(1, n -> n + 1)
                .map(n -> n == 1 ? longer : longer + n)
                .filter(isTaken.negate())
                .findFirst()
                .orElseThrow();
    }

    private static String pascalCase(String table) {
        String name = Stream.of(table.split("[^\\p{L}\\p{M}\\p{Nd}]+"))
                .filter(word -> !word.isEmpty())
                .map(word -> StringUtils.capitalize(
                        table.equals(table.toUpperCase(Locale.ROOT)) ? word.toLowerCase(Locale.ROOT) : word))
                .collect(joining());
        return Texts.head(name.matches("\\p{L}.*") ? name : "Table" + name, 60);
    }

    private ObjectClass classOf(TableInfo table) {
        ObjectClass was = existing.get(table.fullName());
        ObjectNode json = was == null
                ? Json.object().put("name", names.get(table.fullName()))
                : ShapeWriter.write(was).asObject();
        if (was == null) {
            if (table.comment() != null) json.put("description", table.comment());
            json.set("table", ShapeWriter.write(new ExternalTable(client.name(), table.schema(), table.name())));
        }
        var proposal = new PropertyProposal(client, table, was == null ? List.of() : Named.names(was.properties()));
        Map<String, Property> kept = new LinkedHashMap<>();
        if (was != null) was.properties().forEach(property -> kept.put(property.columnName(), property));
        ArrayNode properties = json.putArray("properties");
        kept.forEach((column, property) -> table.column(column)
                .ifPresent(found -> properties.add(
                        MappedTable.misfit(property, table, client).isEmpty()
                                        && (property.type() != Type.ENUM
                                                || found.labels().isEmpty()
                                                || found.labels().equals(property.values()))
                                ? ShapeWriter.write(property)
                                : proposal.retyped(property, found, target(table, found)))));
        for (ColumnInfo column : table.columns())
            if (!kept.containsKey(column.name()) && !proposal.isOnlyId(column, target(table, column)))
                properties.add(proposal.of(column, target(table, column), mark(table, column, new HashSet<>())));
        for (JsonNode property : properties) {
            String column =
                    property.path("column").stringValue(property.path("name").stringValue());
            property.asObject().put("primaryKey", table.key().contains(column));
        }
        List<String> left = properties
                .valueStream()
                .map(property -> property.path("name").stringValue())
                .toList();
        for (JsonNode grant : json.path("permissions"))
            if (grant.path("properties") instanceof ArrayNode listed)
                listed.removeIf(name -> was != null
                        && Named.find(was.properties(), name.stringValue()).isPresent()
                        && !left.contains(name.stringValue()));
        return Shapes.read(ObjectClass.class, json);
    }

    /**
     * A foreign key has the values of the column that it leads to, whatever it is called itself. A view has none, so its column is taken for any of that name.
     *
     * @param passed the foreign keys that have led here, as they may go in a circle
     */
    private Optional<Property.Gdpr> mark(TableInfo table, ColumnInfo column, Set<TableInfo.ForeignKey> passed) {
        Optional<Property> chosen =
                Optional.ofNullable(existing.get(table.fullName())).flatMap(made -> made.propertyOn(column.name()));
        if (chosen.isPresent()) return chosen.map(Property::gdpr);
        List<Optional<Property.Gdpr>> marks = new ArrayList<>();
        if (target(table, column).isEmpty()) marks.add(PersonalColumns.mark(table, column));
        List<TableInfo> sources = table.view() ? withForeignKey.getOrDefault(column.name(), List.of()) : List.of(table);
        for (TableInfo source : sources)
            for (TableInfo.ForeignKey foreign : source.foreignKeys()) {
                String name = foreign.referenceOf(column.name()).orElse(null);
                if (name == null || !passed.add(foreign)) continue;
                behind(foreign)
                        .ifPresent(
                                other -> other.column(name).ifPresent(found -> marks.add(mark(other, found, passed))));
            }
        return marks.stream().flatMap(Optional::stream).max(Comparator.naturalOrder());
    }

    private Optional<TableInfo> behind(TableInfo.ForeignKey foreign) {
        return Optional.ofNullable(byFullName.get(fullName(foreign.schema(), foreign.table())));
    }

    /** The class that a foreign key on this column alone leads to, by its whole primary key. */
    private Optional<String> target(TableInfo table, ColumnInfo column) {
        return table.foreignKeys().stream()
                .filter(foreign -> foreign.columns().equals(List.of(column.name())))
                .flatMap(foreign -> behind(foreign).filter(other -> other.key().equals(foreign.references())).stream())
                .flatMap(other -> Stream.ofNullable(names.get(other.fullName())))
                .findFirst();
    }
}
