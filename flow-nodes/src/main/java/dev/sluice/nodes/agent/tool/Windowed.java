package dev.sluice.nodes.agent.tool;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.guard.ListedTool;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.Selected;
import dev.sluice.nodes.data.PersistObjects;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What the tools on a data source share: a selection of properties, and the filter and values that the builder pins. */
interface Windowed extends Tool, OnDataSource, Checked {
    record Pinned(JsonNode filter, JsonNode values) {}

    List<? extends Enum<?>> operations();

    @Nullable
    Selected properties();

    Conditions filter();

    PropertyValues values();

    @Override
    default boolean isApprovedAt(Offer offer) {
        return offer.proposing() != null;
    }

    @Override
    default boolean hasWhatToApprove() {
        return has("PERSIST");
    }

    @Override
    default Optional<List<String>> inputs(Context context) {
        return Optional.of(Stream.concat(
                                selected().stream(),
                                Stream.of(
                                        "id",
                                        "filter",
                                        "sort",
                                        "limit",
                                        "offset",
                                        "function",
                                        "property",
                                        "groupBy",
                                        "name",
                                        "content"))
                        .distinct()
                        .toList())
                .filter(_ -> properties() != null);
    }

    private boolean has(String operation) {
        return operations().stream().anyMatch(one -> one.name().equals(operation));
    }

    default List<String> selected() {
        Selected properties = properties();
        return properties == null ? List.of() : Named.names(properties.names());
    }

    /** @param always properties that show whether or not they are selected */
    default Window window(Frame frame, List<Property> always) {
        // Once, so that nothing the agent does later can move its own bounds.
        Pinned pinned = frame.step(
                "pinned",
                Pinned.class,
                scope -> new Pinned(
                        filter().resolveJson(scope),
                        scope.source(dataSource().name())
                                .table()
                                .accept(scope.resolve(values().json()), ValueType.Spelling.EXACT)));
        return new Window(
                frame.context(),
                dataSource().name(),
                Stream.concat(Named.names(always).stream(), selected().stream()).toList(),
                pinned.filter(),
                pinned.values());
    }

    private void warnOfLaterSave(Check check, ListedTool listed) {
        if (Shapes.all(Object.class, check.context().action())
                .dropWhile(part -> !part.equals(listed))
                .anyMatch(part -> part instanceof PersistObjects save
                        && save.dataSources().contains(dataSource())))
            check.warning(
                    this,
                    "A later Persist node saves %s without asking, even changes that were denied here. Remove it, unless that is intended."
                            .formatted(dataSource().name()));
    }

    /** Both mistakes give a run that succeeds, and an agent that says so. */
    private void warnOfIdleSource(Check check) {
        Action action = check.context().action();
        String name = dataSource().name();
        boolean changes = has("CREATE") || has("UPDATE") || has("REPLACE");
        if ((changes ? has("PERSIST") : queries())
                || Named.find(action.dataSources(), name)
                        .filter(source -> !source.input())
                        .isEmpty()) return;
        if (changes
                && Named.find(action.returns(), name).isEmpty()
                && Shapes.all(Object.class, action).noneMatch(this::saves))
            check.warning(
                    this,
                    "Nothing saves what the agent changes in %s. Tick persist, or add a Persist objects node."
                            .formatted(name));
        // Its declaration is one mention, and this tool the other.
        if (!changes
                && Pattern.compile(Pattern.quote(Json.text(name)))
                                .matcher(Json.text(ShapeWriter.write(action)))
                                .results()
                                .count()
                        <= 2)
            check.warning(
                    this,
                    "Nothing fills %s, so the agent finds it empty. %s"
                            .formatted(
                                    name,
                                    this instanceof DataSourceTool
                                            ? "Tick query, or add a Read objects node."
                                            : "Add a Read objects node, or make it an input."));
    }

    private boolean saves(Object part) {
        return switch (part) {
            case PersistObjects node -> node.dataSources().contains(dataSource());
            case Windowed tool -> tool.dataSource().equals(dataSource()) && tool.has("PERSIST");
            default -> false;
        };
    }

    default void checkWindow(Check check, boolean creates) {
        warnOfIdleSource(check);
        check.enclosing(ListedTool.class)
                .filter(listed -> listed.needsAgreement() && hasWhatToApprove())
                .ifPresent(listed -> warnOfLaterSave(check, listed));
        values().requireOne(check);
        Selected properties = properties();
        check.subject().ifPresent(table -> {
            if (properties == null) check.fillIn(this, "properties", Json.of(keptOrDefault(check, table)));
            if (properties == null
                    || !creates
                    || Binding.isBound(values().json().template())) return;
            table.definition().properties().stream()
                    .filter(property -> property.required() && property.defaultValue() == null)
                    .filter(property -> !selected().contains(property.name())
                            && !values().json().template().has(property.name()))
                    .forEach(needed -> check.warning(
                            properties,
                            "The agent can't create a %s: %s is required, but neither selected nor in values."
                                    .formatted(table.name(), needed.name())));
        });
    }

    /** What this tool had selected before, so that a property added since stays hidden. In doubt, the narrowest. */
    private List<String> keptOrDefault(Check check, ClassTable table) {
        List<Windowed> same = check.earlier()
                .inThisNode(Windowed.class)
                .filter(old -> old.dataSource().equals(dataSource()) && old.properties() != null)
                .toList();
        // One that has gone may be this one under another name.
        List<Windowed> earlier = same.isEmpty()
                ? check.earlier()
                        .displaced(Windowed.class)
                        .filter(old -> old.properties() != null)
                        .toList()
                : same;
        List<Windowed> twins = earlier.stream()
                .filter(old ->
                        old.operations().equals(operations()) && old.filter().equals(filter()))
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

    default Card card(Context context, String kind, List<? extends Enum<?>> enabled) {
        String seen = context.classOf(dataSource().name())
                .filter(table -> !table.definition().properties().isEmpty())
                .map(table -> " · %d of %d properties"
                        .formatted(
                                selected().stream().filter(table::isWritable).count(),
                                table.definition().properties().size()))
                .orElse("");
        return new Card(
                dataSource().name(),
                kind + seen,
                enabled.stream().map(Object::toString).toList());
    }
}
