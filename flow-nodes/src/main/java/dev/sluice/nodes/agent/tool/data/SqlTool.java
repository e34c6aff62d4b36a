package dev.sluice.nodes.agent.tool.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlDescription;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ResultTable;
import dev.sluice.flow.Tool;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.SqlClass;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "sql",
        label = "SQL",
        icon = "database",
        help =
                "Lets the agent answer questions with SQL, over the rows that its caller may read and the properties that you select.")
record SqlTool(
        @Help("Each is a table. All must be in one database.")
        List<Table> classes) implements Tool, RunsSql, KnownFunctions, Checked {
    private static final String FUNCTION = "run_sql";
    private static final int MAX_ROWS = 200;

    private static final List<ToolArgument> ARGUMENTS = List.of(
            ToolArgument.text("query", SqlQuery.MAX_LENGTH, "One SELECT.", true),
            ToolArgument.oneOf(
                    "show",
                    List.of("table", "bar", "line"),
                    "Shows the result to the person in a chat, so don't repeat its rows. A chart takes its labels from the first column and its values from the number columns.",
                    false),
            ToolArgument.text("title", 200, "A heading for what is shown.", false));

    record Table(
            @Key("class") ClassRef objectClass,

            @Help(
                    "Its columns. It also has id, unless that is personal data. Left out, this is filled in with those that are not marked gdpr.")
            @Nullable
            SelectedProperties properties,

            @Help("The table has only the objects that match.")
            Conditions filter)
            implements SqlClass, SelectsProperties, Checked {
        @Override
        public List<Property> shown(DataClass dataClass) {
            return dataClass.definition().shown(selected());
        }

        @Override
        public Stream<Table> savedInThisNode(Check check) {
            return check.earlier().inThisNode(Table.class).filter(old -> isOnThisClass(old, check));
        }

        @Override
        public List<Table> forerunners(Check check) {
            return check.earlier().forerunners(Table.class, old -> old.properties != null && isOnThisClass(old, check));
        }

        private boolean isOnThisClass(Table old, Check check) {
            String name = old.objectClass.name();
            return check.renames().classes().getOrDefault(name, name).equals(objectClass.name());
        }

        @Override
        public void check(Check check) {
            check.subject().ifPresent(dataClass -> new SelectionCheck(this, check, dataClass).run());
        }
    }

    private record Pinned(Dialect dialect, List<JsonNode> filters) {}

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        Schema schema = frame.context().catalog().schema();
        // Resolved once, so that nothing that the agent does later can change its own filters.
        Pinned pinned = frame.read(
                "pinned",
                Pinned.class,
                (scope, data) -> new Pinned(
                        data.dialect(classesRead(schema).getFirst()),
                        classes.stream()
                                .map(table -> table.filter().resolveJson(scope))
                                .toList()));
        List<SqlQuery.Table> tables = IntStream.range(0, classes.size())
                .mapToObj(i -> classes.get(i)
                        .table(schema, pinned.filters().get(i), frame.origin().zone()))
                .toList();
        List<String> visible = tables.stream()
                .flatMap(table -> table.columns().stream()
                        .map(column -> "sql:" + table.dataClass().name() + "." + column.name()))
                .toList();
        return List.of(ToolFunction.settled(
                        FUNCTION,
                        description(tables, pinned.dialect()),
                        ARGUMENTS,
                        true,
                        (call, input) -> {
                            var query =
                                    new SqlQuery(input.path("query").stringValue(), tables, Json.object(), MAX_ROWS);
                            return call.read("query", JsonNode.class, (_, data) -> Json.of(data.query(query)));
                        },
                        "Queried the data")
                .showing(new Visibility.Derived(visible))
                .showingPerson(SqlTool::forPerson));
    }

    private static Optional<ResultTable> forPerson(JsonNode input, JsonNode result) {
        String title = Json.spliced(input.path("title")).strip();
        return input.path("show")
                .stringValueOpt()
                .map(view -> ResultTable.of(
                        title.isEmpty() ? "Result" : title,
                        ResultTable.View.valueOf(view.toUpperCase(Locale.ROOT)),
                        result.path("columns")
                                .valueStream()
                                .map(JsonNode::stringValue)
                                .toList(),
                        result.path("rows"),
                        result.path("total").longValue()));
    }

    private static String description(List<SqlQuery.Table> tables, Dialect dialect) {
        return """
                Runs one read-only SELECT in %s, and returns its columns, its first %d rows and how many it has in total. \
                Joins, groups, subqueries, WITH, window functions and the common built-in functions work, so let the query count, sum and rank. \
                There are only these tables and columns. Their names work in any case, and one that is in quotes here needs them.

                %s""".formatted(dialect, MAX_ROWS, new SqlDescription(tables, dialect));
    }

    @Override
    public List<String> functions(FlowContext context) {
        return List.of(FUNCTION);
    }

    @Override
    public Optional<List<String>> inputs(FlowContext context) {
        return Optional.of(ARGUMENTS.stream().map(ToolArgument::name).toList());
    }

    @Override
    public Optional<Tool> readOnly() {
        return Optional.of(this);
    }

    @Override
    public List<DataClass> classesRead(Schema schema) {
        return SqlClass.classesOf(classes, schema);
    }

    @Override
    public void check(Check check) {
        if (classes.isEmpty()) check.problem(this, "classes", "Add at least one class.");
        SqlClass.check(this, classes, check);
    }

    @Override
    public Card card(FlowContext context) {
        List<String> names = classes.stream()
                .map(table -> table.objectClass().name())
                .filter(name -> !name.isEmpty())
                .toList();
        return new Card(
                "sql",
                "SQL · " + Texts.count(names.size(), "table"),
                names.stream().limit(5).toList());
    }
}
