package dev.sluice.nodes.data;

import dev.sluice.data.Query;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "readObjects",
        icon = "database",
        group = "Data",
        order = 1,
        help = "Reads the objects that the caller may see from the database into a data source.")
public record ReadObjects(
        DataSourceRef dataSource,
        @Help("All of these must hold.") Conditions filter,

        @Help("All these words, in any order, in the searchable properties. The best match comes first.") @Nullable
        Binding<String> fullText,

        @Help("Without one, objects come in the order they were created.")
        Order sort,

        @Range @Nullable Binding<Integer> limit,
        @Range @Default("0") Binding<Integer> offset,

        @Help("Adds to what the data source holds, and keeps its pending changes. Otherwise that is replaced.")
        @Default("false")
        Binding<Boolean> append)
        implements NodeType, UsesDataSource, Checked {
    @Override
    public String run(Frame frame) {
        int count = frame.read("read", Integer.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            Filter wanted = source.dataClass()
                    .searching(
                            filter.resolve(scope, source),
                            fullText == null ? "" : scope.resolve(fullText),
                            Filter.Words.Match.WHOLE_WORDS);
            // One more than fits, so that too many is an error rather than a silent cut.
            int most = Math.min(
                    limit == null ? Integer.MAX_VALUE : scope.resolve(limit), DataSourceAccess.MAX_OBJECTS + 1);
            boolean adding = scope.resolve(append);
            var query = new Query(
                    source.dataClass(), wanted, sort.resolve(scope, source), scope.resolve(offset), most, null);
            List<JsonNode> found;
            try {
                found = database.find(query);
            } catch (MemoryRefusal refusal) {
                throw refusal.causedBy("This reads too much of %s at once: add a filter, or page with limit and offset."
                        .formatted(source.dataClass().name()));
            }
            if (adding) source.merge(found);
            else source.replace(found.stream().map(TrackedObject::stored).toList());
            return found.size();
        });
        return Texts.count(count, "object");
    }

    /** Whether it is sure to drop that data source's pending changes. */
    public boolean replaces(String name) {
        return dataSource.name().equals(name) && !append.template().booleanValue(true);
    }

    @Override
    public void check(Check check) {
        check.subject()
                .filter(dataClass -> fullText != null && dataClass.searchable().isEmpty())
                .ifPresent(dataClass ->
                        check.problem(this, "fullText", dataClass.name() + " has no searchable property."));
    }

    @Override
    public String summary() {
        return dataSource.name();
    }

    @Override
    public boolean queries() {
        return true;
    }
}
