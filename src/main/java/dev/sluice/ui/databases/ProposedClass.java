package dev.sluice.ui.databases;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FoldedPart;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A class as its table suggests it, with what the person has chosen. Of a class that exists, only the differences are offered. */
public final class ProposedClass {
    private static final String UNMARKED = "";

    private final ObjectClass proposed;
    private final @Nullable ObjectClass was;
    private final Map<String, ObjectNode> properties = new LinkedHashMap<>();
    private final Set<String> leftOut = new HashSet<>();
    private final Span summary = caption("");
    /** What the person has called the classes that are reviewed together, by their proposed names. */
    private final Map<String, String> names;

    public ProposedClass(ObjectClass proposed, @Nullable ObjectClass was, Map<String, String> names) {
        this.proposed = proposed;
        this.was = was;
        this.names = names;
        proposed.properties()
                .forEach(property -> properties.put(
                        property.name(), ShapeWriter.write(property).asObject()));
        // Someone may have left them out on purpose.
        if (was != null)
            leftOut.addAll(Named.names(
                    added().stream().filter(property -> !property.primaryKey()).toList()));
    }

    private List<Property> before() {
        return was == null ? List.of() : was.properties();
    }

    private List<Property> added() {
        return proposed.properties().stream()
                .filter(property -> Named.find(before(), property.name()).isEmpty())
                .toList();
    }

    private List<Property> gone() {
        return before().stream()
                .filter(property -> !properties.containsKey(property.name()))
                .toList();
    }

    private List<Property> retyped() {
        return proposed.properties().stream()
                .filter(property -> Named.find(before(), property.name())
                        .filter(old -> !old.equals(property))
                        .isPresent())
                .toList();
    }

    public boolean hasDifferences() {
        return was == null || !was.properties().equals(proposed.properties());
    }

    String name() {
        return nameOf(proposed.name());
    }

    private String nameOf(String proposedName) {
        return names.getOrDefault(proposedName, proposedName);
    }

    boolean isRenamed() {
        return !name().equals(proposed.name());
    }

    /** Whether nobody has changed the class, or taken its name, since it was proposed. */
    public boolean isCurrentIn(Schema schema) {
        return Objects.equals(schema.find(name()).map(DataClass::definition).orElse(null), was);
    }

    public JsonNode definition() {
        ObjectNode definition = ShapeWriter.write(proposed).asObject().put("name", name());
        ArrayNode kept = definition.putArray("properties");
        properties.forEach((key, property) -> {
            ObjectNode copy = property.deepCopy();
            copy.path("class").stringValueOpt().map(this::nameOf).ifPresent(target -> copy.put("class", target));
            if (!leftOut.contains(key)) kept.add(copy);
        });
        return definition;
    }

    /** Its row in a list of several. */
    Div entry(Runnable renamed) {
        summarise();
        Span title = span("strong", name());
        Div head = div("entry", div("words", title, summary));
        if (was != null) head.add(chip("", "", "Exists"));
        if (!hasDifferences()) return head;
        return FoldedPart.entry("Properties of " + name(), head, () -> {
            if (was != null) return choices();
            TextField field = Components.textField("Class name", name(), "");
            field.addValueChangeListener(change -> {
                names.put(proposed.name(), change.getValue().strip());
                title.setText(name());
                renamed.run();
            });
            return div("stack", field, choices());
        });
    }

    void summarise() {
        List<String> parts = new ArrayList<>(List.of("On " + proposed.table()));
        if (!hasDifferences()) parts.add("it fits its table, and stays as it is");
        BiConsumer<String, Stream<String>> list =
                (words, names) -> Optional.of(names.distinct().collect(joining(", ")))
                        .filter(text -> !text.isEmpty())
                        .ifPresent(text -> parts.add(words + " " + Texts.shorten(text, 160)));
        List<Property> taken = added().stream()
                .filter(property -> !leftOut.contains(property.name()))
                .toList();
        Function<String, Stream<String>> marked = mark -> Named.names(taken).stream()
                .filter(key -> requireNonNull(properties.get(key)).has(mark));
        list.accept("removes", Named.names(gone()).stream());
        list.accept("changes", Named.names(retyped()).stream());
        if (was != null) list.accept("adds", Named.names(taken).stream());
        list.accept(
                "refers to",
                taken.stream()
                        .flatMap(property -> Stream.ofNullable(property.objectClass()))
                        .map(this::nameOf));
        list.accept("personal:", marked.apply("gdpr"));
        list.accept("read only:", marked.apply("readOnly"));
        list.accept("left out:", Named.names(added()).stream().filter(leftOut::contains));
        summary.setText(String.join(" · ", parts));
    }

    /** A row for each column that is gone, has changed or can be added. */
    public Div choices() {
        Div rows = div("column-rows");
        for (Property property : gone())
            rows.add(difference(property, "Its column is gone, so it is removed.", chip("danger", "trash", "Gone")));
        for (Property property : retyped())
            rows.add(difference(property, howChanged(property), chip("warning", "pencil", "Changed")));
        if (was != null && !added().isEmpty())
            rows.add(caption("The table also has these columns. Tick those that the class should get."));
        added().forEach(property -> rows.add(choice(property)));
        return rows;
    }

    private String howChanged(Property property) {
        Property old = Named.find(before(), property.name()).orElseThrow();
        if (old.primaryKey() != property.primaryKey() && typeOf(old).equals(typeOf(property)))
            return property.primaryKey()
                    ? "Its column is in the table's key."
                    : "Its column is not in the table's key.";
        return "Was %s, and becomes %s.".formatted(typeOf(old), typeOf(property));
    }

    private static Div difference(Property property, String words, Span chip) {
        return div("column-row", div("words", span("code", property.name()), caption(words)), div("row", chip));
    }

    private String typeOf(Property property) {
        return property.objectClass() == null
                ? property.type().toString()
                : "reference to " + nameOf(property.objectClass());
    }

    private Div choice(Property property) {
        String key = property.name();
        Span about = caption("");
        Div marks = div("row wrap", markChoice(property), readOnlyChoice(property));
        Runnable show = () -> {
            about.setText(typeOf(property)
                    + (property.primaryKey() ? " · key" : "")
                    + (property.column() == null ? "" : " · column " + property.column())
                    + (!property.needsValue()
                            ? ""
                            : leftOut.contains(key) ? " · without it, no object can be added" : " · required"));
            marks.setEnabled(!leftOut.contains(key));
        };
        var tick = new Checkbox(key, !leftOut.contains(key), change -> {
            if (change.getValue()) leftOut.remove(key);
            else leftOut.add(key);
            show.run();
            summarise();
        });
        // Its values are in each id, so leaving it out would hide nothing.
        tick.setEnabled(!property.primaryKey());
        show.run();
        return div("column-row", div("words", tick, about), marks);
    }

    private Select<String> markChoice(Property property) {
        Select<String> select = Components.select(
                "Mark of " + property.name(),
                Stream.concat(
                                Stream.of(UNMARKED),
                                Stream.of(Property.Gdpr.values()).map(Object::toString))
                        .toList(),
                Objects.toString(property.gdpr(), UNMARKED),
                mark -> change(property, json -> {
                    if (mark.equals(UNMARKED)) json.remove("gdpr");
                    // A search would tell whether it has a word.
                    else json.put("gdpr", mark).remove("searchable");
                }));
        select.setItemLabelGenerator(mark -> mark.equals(UNMARKED) ? "Not personal" : Texts.label(mark));
        return select;
    }

    private Checkbox readOnlyChoice(Property property) {
        var tick = new Checkbox(
                "Read only",
                property.readOnly(),
                ticked -> change(property, json -> {
                    json.remove(List.of("readOnly", "required", "default"));
                    if (ticked.getValue()) json.put("readOnly", true);
                    else json.setAll(ShapeWriter.write(property).asObject().retain("required", "default"));
                }));
        // One that comes so can't be written at all.
        tick.setEnabled(!property.readOnly());
        return tick;
    }

    private void change(Property property, Consumer<ObjectNode> how) {
        how.accept(requireNonNull(properties.get(property.name())));
        summarise();
    }
}
