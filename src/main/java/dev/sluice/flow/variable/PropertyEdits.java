package dev.sluice.flow.variable;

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

/** An object's pending edits, in order. */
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
        if (last >= 0 && all.get(last).canMergeWith(next))
            all.set(last, all.get(last).mergedWith(next));
        else all.add(next);
        return new PropertyEdits(all);
    }

    /** If these are the original's edits and then new ones, gives the original's with the new ones merged in. Otherwise gives these. */
    PropertyEdits mergedInto(PropertyEdits original) {
        List<PropertyEdit> copied = original.map(PropertyEdit::inCopy).list;
        if (!list.stream().filter(PropertyEdit::inherited).toList().equals(copied)) return this;
        PropertyEdits joined = original;
        for (PropertyEdit edit : list) if (!edit.inherited()) joined = joined.plus(edit);
        return joined;
    }

    PropertyEdits map(UnaryOperator<PropertyEdit> change) {
        return filterMap(edit -> Optional.of(change.apply(edit)));
    }

    PropertyEdits filterMap(Function<PropertyEdit, Optional<PropertyEdit>> rest) {
        return new PropertyEdits(
                list.stream().flatMap(edit -> rest.apply(edit).stream()).toList());
    }

    Optional<PropertyEdit> sameAs(PropertyEdit other) {
        return list.stream().filter(other::isSameAs).findFirst();
    }

    /** The other authors' edits, each rebased on the value that the one before it leaves. */
    PropertyEdits without(ChangeAuthor dropped) {
        Map<String, JsonNode> values = new HashMap<>();
        List<PropertyEdit> left = new ArrayList<>();
        for (PropertyEdit edit : list) {
            JsonNode before = values.computeIfAbsent(edit.property(), _ -> edit.read());
            if (dropped.equals(edit.author())) continue;
            left.add(edit.rebasedOn(before));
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
