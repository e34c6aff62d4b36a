package dev.sluice.nodes.agent.tool.data;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.Option;
import dev.sluice.flow.setting.PropertyRef;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "dataSource",
        icon = "table-2",
        help = "Lets the agent search a data source and, as far as you allow, read into it, change it and save it.")
record DataSourceTool(
        DataSourceRef dataSource,

        @Help("search is always on. Nothing lasts unless the agent or a later node persists it.")
        List<Operation> operations,

        @Help(
                "All that the agent can read, filter, sort or write. It also sees ids, unless they are personal data. Left out, this is filled in with those that are not marked gdpr.")
        @Nullable
        SelectedProperties properties,

        @Help("The agent reads and writes only objects that match.")
        Conditions filter,

        @Help("Forced onto every object that the agent creates.")
        PropertyValues values,

        @Help("Searchable properties on which contains is a full-text search.")
        List<PropertyRef> fullText,

        @Help(OnConflict.HELP) @Default("fail") OnConflict onConflict)
        implements ToolOnDataSource {
    enum Operation implements Option {
        SEARCH,
        QUERY,
        AGGREGATE,
        CREATE,
        UPDATE,
        REMOVE,
        PERSIST;

        @Override
        public boolean isAlwaysOn() {
            return this == SEARCH;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public List<Operation> enabled() {
        return Stream.of(Operation.values())
                .filter(operation -> operation.isAlwaysOn() || operations.contains(operation))
                .toList();
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        DataSourceView view = view(frame, session, List.of());
        var reads = new ReadFunctions(view, Named.names(fullText));
        WriteFunctions writes =
                writeFunctions(view, operations.contains(Operation.QUERY) ? "query" : "search", "persist", session);
        return enabled().stream()
                .map(operation -> new DataExposure(view)
                        .on(
                                switch (operation) {
                                    case SEARCH -> reads.search(operations.contains(Operation.QUERY));
                                    case QUERY -> reads.query();
                                    case AGGREGATE -> reads.aggregate();
                                    case CREATE -> writes.create();
                                    case UPDATE -> writes.update("update", frame.format() != RunFormat.V1);
                                    case REMOVE -> writes.remove("remove");
                                    case PERSIST -> writes.persist();
                                },
                                operation,
                                frame.context()))
                .toList();
    }

    @Override
    public void check(Check check) {
        checkView(check, operations.contains(Operation.CREATE));
        check.subject().ifPresent(dataClass -> {
            if (dataClass.isFile() && operations.contains(Operation.CREATE))
                check.problem(this, "operations", "Files are created with the files tool.");
            for (PropertyRef name : fullText) {
                Named.find(dataClass.allProperties(), name.name())
                        .filter(property -> !property.searchable())
                        .ifPresent(_ -> check.problem(name, name.name() + " is not searchable."));
            }
        });
    }

    @Override
    public Optional<Tool> readOnly() {
        List<Operation> reads = operations.stream()
                .filter(Set.of(Operation.QUERY, Operation.AGGREGATE)::contains)
                .toList();
        return Optional.of(new DataSourceTool(dataSource, reads, properties, filter, values, fullText, onConflict));
    }

    @Override
    public Card card(FlowContext context) {
        return card(context, "Data source");
    }

    @Override
    public boolean queries() {
        return operations.contains(Operation.QUERY) || operations.contains(Operation.AGGREGATE);
    }
}
