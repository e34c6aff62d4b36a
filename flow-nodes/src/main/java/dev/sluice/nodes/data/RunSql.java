package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.SqlCheck;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.PropertyRef;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.flow.setting.SqlClass;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Kind;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "sql",
        label = "SQL query",
        icon = "database",
        group = "Data",
        order = 12,
        help =
                "Runs one SELECT over the objects that the caller may read, and puts its columns, rows and total into a variable.")
record RunSql(
        @Help("Each class is a table. Write :name for a value from params.") @EditedAs(EditedAs.Control.TEXT_AREA)
        String query,

        @Help("They are always bound, and never become part of the query's text. A list fits in IN (:name).")
        Params params,

        @Help("Gets { columns, rows, total }, where each row is a list.") @ResultType(Type.JSON)
        VariableRef into,

        @Help("Narrows the tables. Left out, they are the classes that the query names, with all their properties.")
        List<Table> classes)
        implements NodeType, RunsSql, Checked {
    private static final int MAX_ROWS = 100_000;

    record Table(
            @Key("class") ClassRef objectClass,

            @Help("Its columns, besides id. Left out, it has all.")
            List<PropertyRef> properties,

            @Help("The table has only the objects that match.")
            Conditions filter)
            implements SqlClass {
        @Override
        public List<Property> shown(DataClass dataClass) {
            return dataClass.allProperties().stream()
                    .filter(property -> property.isId()
                            || properties.isEmpty()
                            || Named.names(properties).contains(property.name()))
                    .toList();
        }
    }

    @Override
    public String run(Frame frame) {
        Schema schema = frame.context().catalog().schema();
        int count = frame.read("query", Integer.class, (scope, data) -> {
            List<SqlQuery.Table> tables = classes.isEmpty()
                    ? checked(schema, Optional.empty()).tables()
                    : classes.stream()
                            .map(table -> table.table(schema, table.filter().resolveJson(scope), scope.zone()))
                            .toList();
            if (tables.isEmpty()) throw Failure.configuration("The query names no class.");
            SqlResult result = data.query(new SqlQuery(query, tables, params.resolve(scope), MAX_ROWS));
            if (result.total() > MAX_ROWS)
                throw Failure.limit("The query has more than %s. Narrow it, or page with LIMIT and OFFSET."
                        .formatted(Texts.count(MAX_ROWS, "row")));
            scope.set(into.name(), Json.of(result), ValueType.Spelling.EXACT);
            return result.rows().size();
        });
        return Texts.count(count, "row");
    }

    private SqlCheck checked(Schema schema, Optional<Collection<String>> names) {
        Stream<SqlQuery.Table> tables = classes.isEmpty()
                ? schema.classes().stream().map(SqlQuery.Table::whole)
                : classes.stream()
                        .flatMap(table -> schema.find(table.objectClass().name()).stream()
                                .map(dataClass ->
                                        new SqlQuery.Table(dataClass, table.shown(dataClass), Filter.everything())));
        return new SqlCheck(query, tables.toList(), names);
    }

    @Override
    public List<DataClass> classesRead(Schema schema) {
        return classes.isEmpty()
                ? checked(schema, Optional.empty()).tables().stream()
                        .map(SqlQuery.Table::dataClass)
                        .toList()
                : SqlClass.classesOf(classes, schema);
    }

    @Override
    public void check(Check check) {
        SqlClass.check(this, classes, check);
        JsonNode given = params.json().template();
        if (!given.isObject() && !Binding.isBound(given))
            check.problem(params, "This must be an object of names and their values.");
        if (query.isBlank()) return;
        SqlCheck found = checked(
                check.context().catalog().schema(),
                Optional.of(given.propertyNames()).filter(_ -> given.isObject()));
        check.catching(this, "query", () -> {
            if (query.contains("{{") && (found.mistake().isPresent() || query.contains("'{{ ")))
                throw Failure.validation("A query can't have bindings. Write :name, and give the value in params.");
            if (found.mistake().isPresent())
                throw Failure.validation(found.mistake().get());
            if (classes.isEmpty() && found.tables().isEmpty()) throw Failure.validation("The query names no class.");
            if (classes.isEmpty())
                SqlClass.requireOneDatabase(
                        found.tables().stream().map(SqlQuery.Table::dataClass).toList());
        });
    }

    @Override
    public String summary() {
        return Texts.shorten(query.strip().replaceAll("\\s+", " "), 80);
    }
}
