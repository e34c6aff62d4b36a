package dev.sluice.nodes.agent.tool;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Context;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.flow.setting.Option;
import dev.sluice.flow.setting.PropertyRef;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.Selected;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "dataSource",
        icon = "table-2",
        help = "Lets the agent search a data source and, as far as you allow, read into it, change it and save it.")
record DataSourceTool(
        DataSourceRef dataSource,

        @Help("search is always on. Nothing lasts unless the agent or a later node persists it.")
        List<Operation> operations,

        @Help(
                "All that the agent can read, filter, sort or write, besides id. Left out, it is filled in with those that are not marked gdpr.")
        @Nullable
        Selected properties,

        @Help("The agent reads and writes only objects that match.")
        Conditions filter,

        @Help("Forced onto every object that the agent creates.")
        PropertyValues values,

        @Help("Searchable properties on which contains is a full-text search.")
        List<PropertyRef> fullText)
        implements Tool, OnDataSource, Checked {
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

    private record Pinned(JsonNode filter, JsonNode values) {}

    private List<Operation> enabled() {
        return Stream.of(Operation.values())
                .filter(operation -> operation.isAlwaysOn() || operations.contains(operation))
                .toList();
    }

    private List<String> selected() {
        return properties == null ? List.of() : Named.names(properties.names());
    }

    @Override
    public List<Offer> offers(Frame frame) {
        // Once, so that nothing the agent does later can move its own bounds.
        Pinned pinned = frame.step(
                "pinned",
                Pinned.class,
                scope -> new Pinned(
                        filter.resolveJson(scope),
                        scope.source(dataSource.name())
                                .table()
                                .accept(scope.resolve(values.json()), ValueType.Spelling.EXACT)));
        var window = new Window(frame.context(), dataSource.name(), selected(), pinned.filter(), pinned.values());
        var reading = new ReadingTools(window, Named.names(fullText));
        var changing = new ChangingTools(window, enabled());
        return enabled().stream()
                .map(operation -> switch (operation) {
                    case SEARCH -> reading.search(operations.contains(Operation.QUERY));
                    case QUERY -> reading.query();
                    case AGGREGATE -> reading.aggregate();
                    case CREATE -> changing.create();
                    case UPDATE -> changing.update();
                    case REMOVE -> changing.remove();
                    case PERSIST -> changing.persist();
                })
                .toList();
    }

    @Override
    public void check(Check check) {
        values.requireOne(check);
        check.subject().ifPresent(table -> {
            if (properties == null) check.fillIn(this, "properties", Json.of(keptOrDefault(check, table)));
            for (PropertyRef name : fullText) {
                Named.find(table.allProperties(), name.name())
                        .filter(property -> !property.searchable())
                        .ifPresent(_ -> check.problem(name, name.name() + " is not searchable."));
            }
            if (properties == null
                    || !operations.contains(Operation.CREATE)
                    || Binding.isBound(values.json().template())) return;
            table.definition().properties().stream()
                    .filter(property -> property.required() && property.defaultValue() == null)
                    .filter(property -> !selected().contains(property.name())
                            && !values.json().template().has(property.name()))
                    .forEach(needed -> check.warning(
                            properties,
                            "The agent can't create a %s: %s is required, but neither selected nor in values."
                                    .formatted(table.name(), needed.name())));
        });
    }

    /** What this tool had selected before, so that a property added since stays hidden. In doubt, the narrowest. */
    private List<String> keptOrDefault(Check check, ClassTable table) {
        List<DataSourceTool> earlier = check.earlier(DataSourceTool.class)
                .filter(old -> old.dataSource.equals(dataSource) && old.properties != null)
                .toList();
        List<DataSourceTool> twins = earlier.stream()
                .filter(old -> old.operations.equals(operations) && old.filter.equals(filter))
                .toList();
        Map<String, String> renamed = check.renames().of(table);
        List<List<String>> before = (twins.isEmpty() ? earlier : twins)
                .stream()
                        .map(old -> old.selected().stream()
                                .map(name -> renamed.getOrDefault(name, name))
                                .toList())
                        .toList();
        if (before.isEmpty())
            return Named.names(table.definition().properties().stream()
                    .filter(property -> property.gdpr() == null)
                    .toList());
        return before.getFirst().stream()
                .filter(name -> Named.find(table.allProperties(), name).isPresent()
                        && before.stream().allMatch(list -> list.contains(name)))
                .toList();
    }

    @Override
    public Card card(Context context) {
        String seen = context.classOf(dataSource.name())
                .map(table -> " · %d of %d properties"
                        .formatted(
                                selected().stream().filter(table::isWritable).count(),
                                table.definition().properties().size()))
                .orElse("");
        return new Card(
                dataSource.name(),
                "Data source" + seen,
                enabled().stream().map(Operation::toString).toList());
    }
}
