package dev.sluice.nodes.agent.tool.data;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.nodes.agent.tool.file.FilesTool;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What the tools on a data source share: a selection of properties, and the filter and values that the builder pins. */
public interface ToolOnDataSource
        extends Tool, KnownFunctions, UsesDataSource, MovesValues, SelectsProperties, Checked {
    /** @param aliasSecret see {@link IdAliases} */
    record Pinned(
            JsonNode filter,
            JsonNode values,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            UUID aliasSecret) {}

    List<? extends Enum<?>> operations();

    /** The chosen operations, and those that are always on. */
    List<? extends Enum<?>> enabled();

    Conditions filter();

    PropertyValues values();

    OnConflict onConflict();

    default boolean changes() {
        return has("CREATE") || has("UPDATE") || has("REPLACE");
    }

    /** @param saveVerb the verb of its function that saves */
    default WriteFunctions writeFunctions(DataSourceView view, String findVerb, String saveVerb, ToolSession session) {
        var writing = new WriteFunctions(view, findVerb, canSave(), session.author(this, view.name()), onConflict());
        if (hasWhatToApprove()) session.guardsSaves(this, ToolSave.approvalOnly(writing, saveVerb));
        return writing;
    }

    @Override
    default boolean isApprovedAt(ToolFunction function) {
        return function.proposing() != null;
    }

    @Override
    default boolean isApprovedAsChanges() {
        return hasWhatToApprove();
    }

    @Override
    default boolean canSave() {
        return has("PERSIST");
    }

    @Override
    default boolean hasWhatToApprove() {
        return canSave() || changes();
    }

    @Override
    default Optional<List<String>> inputs(FlowContext context) {
        Stream<String> own = enabled().stream().flatMap(operation -> argumentsOf(operation.name()).stream());
        Stream<String> written = has("CREATE") || has("UPDATE") ? selected().stream() : Stream.empty();
        return Optional.of(Stream.concat(written, own).distinct().toList()).filter(_ -> properties() != null);
    }

    @Override
    default List<String> functions(FlowContext context) {
        return enabled().stream()
                .map(Object::toString)
                .map(verb -> verb
                        + (this instanceof FilesTool ? verb.matches("list|persist") ? "_files_" : "_file_" : "_")
                        + dataSource().name())
                .toList();
    }

    /** The operation's arguments, besides the class's properties. */
    private List<String> argumentsOf(String operation) {
        return switch (operation) {
            case "SEARCH", "QUERY" -> List.of("filter", "sort", "limit", "offset");
            case "LIST" -> List.of("filter", "offset");
            case "AGGREGATE" -> List.of("function", "property", "groupBy", "filter");
            case "CREATE" -> this instanceof FilesTool ? List.of("name", "content") : List.of();
            case "REPLACE" -> List.of("id", "content");
            case "PERSIST" -> List.of();
            default -> List.of("id");
        };
    }

    default boolean has(String operation) {
        return operations().stream().anyMatch(one -> one.name().equals(operation));
    }

    @Override
    default Stream<ToolOnDataSource> savedInThisNode(Check check) {
        return check.earlier().inThisNode(ToolOnDataSource.class);
    }

    @Override
    default List<ToolOnDataSource> forerunners(Check check) {
        List<ToolOnDataSource> same = savedInThisNode(check)
                .filter(old -> old.dataSource().equals(dataSource()) && old.properties() != null)
                .toList();
        // A tool that was removed may be this one, moved or renamed.
        List<ToolOnDataSource> earlier = same.isEmpty()
                ? check.earlier()
                        .displaced(ToolOnDataSource.class)
                        .filter(old -> old.properties() != null)
                        .toList()
                : same;
        List<ToolOnDataSource> identical = earlier.stream()
                .filter(old ->
                        old.operations().equals(operations()) && old.filter().equals(filter()))
                .toList();
        return identical.isEmpty() ? earlier : identical;
    }

    /** @param always properties that show whether or not they are selected */
    default DataSourceView view(Frame frame, ToolSession session, List<Property> always) {
        String name = dataSource().name();
        // Resolved once, so that nothing that the agent does later can change its own filter.
        Pinned pinned = frame.step("pinned", Pinned.class, scope -> {
            JsonNode filter = filter().resolveJson(scope);
            DataClass dataClass = scope.source(name).dataClass();
            return new Pinned(
                    filter,
                    dataClass.accept(scope.resolve(values().json()), ValueType.Spelling.EXACT),
                    showsId(dataClass) ? null : scope.newId());
        });
        List<String> shown =
                Stream.concat(Named.names(always).stream(), selected().stream()).toList();
        ReferencedClasses referenced = ReferencedClasses.of(frame, session);
        var view = new DataSourceView(
                frame.context(), name, shown, pinned, frame.origin().zone(), referenced);
        referenced.pin(this, view.pinnedFilter());
        return view;
    }

    default void checkView(Check check, boolean creates) {
        new DataSourceWarnings(this, check).report();
        values().requireOne(check);
        SelectedProperties properties = properties();
        check.subject().ifPresent(dataClass -> {
            new SelectionCheck(this, check, dataClass).run();
            if (properties == null
                    || !creates
                    || Binding.isBound(values().json().template())) return;
            dataClass.definition().properties().stream()
                    .filter(Property::needsValue)
                    .filter(property -> !selected().contains(property.name())
                            && !values().json().template().has(property.name()))
                    .forEach(needed -> check.warning(
                            properties,
                            "The agent can't create a %s: %s is required, but neither selected nor in values."
                                    .formatted(dataClass.name(), needed.name())));
        });
    }

    default Card card(FlowContext context, String kind) {
        String seen = context.classOf(dataSource().name())
                .map(dataClass -> {
                    int all = dataClass.definition().properties().size();
                    long selected =
                            selected().stream().filter(dataClass::isWritable).count();
                    return all == 0 ? "" : " · %d of %d properties".formatted(selected, all);
                })
                .orElse("");
        return new Card(
                dataSource().name(),
                kind + seen,
                enabled().stream().map(Object::toString).toList());
    }

    @Override
    default void describe(DataFlow flow) {
        if (changes()) flow.letsModelWrite(dataSource().name());
    }

    @Override
    default Exposure exposure(FlowContext context) {
        return DataExposure.of(this, context);
    }

    @Override
    default boolean mayVouch(FlowContext context) {
        return context.classOf(dataSource().name()).stream()
                .flatMap(dataClass -> dataClass.definition().properties().stream())
                .anyMatch(property -> property.trusted() && selected().contains(property.name()));
    }
}
