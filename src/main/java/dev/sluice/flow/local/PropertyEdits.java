package dev.sluice.flow.local;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.data.NewValues;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How an object's changed properties came by their values, in order. */
public record PropertyEdits(@JsonValue List<PropertyEdit> list) {
    static final PropertyEdits NONE = new PropertyEdits(List.of());

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public PropertyEdits {
        list = List.copyOf(list);
    }

    List<PropertyEdit> of(String property) {
        return list.stream().filter(edit -> edit.property().equals(property)).toList();
    }

    /** Joined to the property's last one where it can be, so that a loop's edits take no more room than one. */
    PropertyEdits plus(PropertyEdit next) {
        List<PropertyEdit> all = new ArrayList<>(list);
        int last = all.size() - 1;
        while (last >= 0 && !all.get(last).property().equals(next.property())) last--;
        if (last >= 0 && all.get(last).goesOnWith(next))
            all.set(last, all.get(last).then(next));
        else all.add(next);
        return new PropertyEdits(all);
    }

    /** If these are a copy of those and then new ones: those, with the new ones joined to them. */
    PropertyEdits continuing(PropertyEdits original) {
        List<PropertyEdit> copied = original.each(PropertyEdit::inCopy).list;
        if (!list.stream().filter(PropertyEdit::inherited).toList().equals(copied)) return this;
        PropertyEdits joined = original;
        for (PropertyEdit edit : list) if (!edit.inherited()) joined = joined.plus(edit);
        return joined;
    }

    PropertyEdits each(UnaryOperator<PropertyEdit> change) {
        return keeping(edit -> Optional.of(change.apply(edit)));
    }

    PropertyEdits keeping(Function<PropertyEdit, Optional<PropertyEdit>> rest) {
        return new PropertyEdits(
                list.stream().flatMap(edit -> rest.apply(edit).stream()).toList());
    }

    Optional<PropertyEdit> sameAs(PropertyEdit other) {
        return list.stream().filter(other::isSameAs).findFirst();
    }

    /** The others, each counting from what those before it leave. */
    PropertyEdits without(ChangeAuthor dropped) {
        Map<String, JsonNode> values = new HashMap<>();
        List<PropertyEdit> left = new ArrayList<>();
        for (PropertyEdit edit : list) {
            JsonNode before = values.computeIfAbsent(edit.property(), _ -> edit.read());
            if (dropped.equals(edit.author())) continue;
            left.add(edit.from(before));
            values.put(edit.property(), left.getLast().value());
        }
        return new PropertyEdits(left);
    }

    /** Each property as it was before the first. */
    ObjectNode read() {
        ObjectNode read = Json.object();
        list.forEach(edit -> read.putIfAbsent(edit.property(), edit.read()));
        return read;
    }

    /** Each property as it is after the last. */
    ObjectNode values() {
        ObjectNode values = Json.object();
        list.forEach(edit -> values.set(edit.property(), edit.value()));
        return values;
    }

    /** The sums for the properties that have only been added to. */
    ObjectNode added() {
        ObjectNode sums = Json.object();
        Set<String> set = new HashSet<>();
        for (PropertyEdit edit : list) {
            if (edit.added() == null) set.add(edit.property());
            else sums.set(edit.property(), NewValues.sum(sums.path(edit.property()), edit.added()));
        }
        return sums.without(set);
    }
}
