package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HasLabel;
import com.vaadin.flow.component.HasValue;
import com.vaadin.flow.component.textfield.PasswordField;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a dialog's fields held when it opened, so that the changes made in them can be moved to another opening of it. */
final class DialogEntries {
    /**
     * A change that was not moved, as someone else has changed the same thing.
     *
     * @param mine null for a secret, which they may have changed without it showing
     */
    record LeftOut(String label, @Nullable JsonNode mine) {}

    private record Entry(
            HasValue<?, Object> field, @Nullable Object first) {}

    private record Document(DocumentField field, JsonNode first) {}

    private final Map<String, Entry> byLabel = new LinkedHashMap<>();
    private final List<Document> documents = new ArrayList<>();

    DialogEntries(Component body) {
        collect(body);
    }

    @SuppressWarnings("unchecked") // a value only ever goes to the field of the same label
    private void collect(Component part) {
        if (part instanceof DocumentField field)
            documents.add(new Document(field, field.document().deepCopy()));
        else if (part instanceof HasValue<?, ?> field && part instanceof HasLabel named && named.getLabel() != null)
            byLabel.put(named.getLabel(), new Entry((HasValue<?, Object>) field, field.getValue()));
        else part.getChildren().forEach(this::collect);
    }

    List<LeftOut> moveChangesTo(DialogEntries current) {
        List<LeftOut> leftOut = new ArrayList<>();
        byLabel.forEach((label, mine) -> {
            Object typed = mine.field().getValue();
            if (Objects.equals(typed, mine.first())) return;
            Entry theirs = current.byLabel.get(label);
            if ((Object) mine.field() instanceof PasswordField) leftOut.add(new LeftOut(label, null));
            else if (theirs != null && Objects.equals(theirs.first(), mine.first()))
                theirs.field().setValue(typed);
            else if (theirs == null || !Objects.equals(theirs.first(), typed))
                leftOut.add(new LeftOut(label, Json.of(Objects.toString(typed, ""))));
        });
        for (int i = 0; i < Math.min(documents.size(), current.documents.size()); i++) {
            Document mine = documents.get(i);
            DocumentField theirs = current.documents.get(i).field();
            theirs.setDocument(merge("", mine.first(), mine.field().document(), theirs.document(), leftOut));
        }
        return leftOut;
    }

    /** A list without names counts as one value, as an item's position doesn't say which item it is. */
    private static JsonNode merge(String label, JsonNode first, JsonNode mine, JsonNode theirs, List<LeftOut> leftOut) {
        if (Json.same(mine, first) || Json.same(mine, theirs)) return theirs;
        if (Json.same(theirs, first)) return mine;
        List<JsonNode> named = Stream.of(first, mine, theirs)
                .flatMap(list -> byName(list).stream())
                .toList();
        if (named.size() == 3)
            return Json.of(mergeByKey(named.get(0), named.get(1), named.get(2), leftOut)
                    .valueStream()
                    .toList());
        if (!mine.isObject() || !theirs.isObject()) {
            leftOut.add(new LeftOut(label, mine.isMissingNode() ? Json.of("") : mine));
            return theirs;
        }
        return mergeByKey(first, mine, theirs, leftOut);
    }

    private static JsonNode mergeByKey(JsonNode first, JsonNode mine, JsonNode theirs, List<LeftOut> leftOut) {
        ObjectNode merged = Json.object();
        (isReordered(first, mine) ? Stream.of(mine, theirs) : Stream.of(theirs, mine))
                .flatMap(one -> one.propertyNames().stream())
                .distinct()
                .forEach(key -> {
                    JsonNode value =
                            merge(Texts.label(key), first.path(key), mine.path(key), theirs.path(key), leftOut);
                    if (!value.isMissingNode()) merged.set(key, value);
                });
        return merged;
    }

    private static boolean isReordered(JsonNode first, JsonNode now) {
        return !first.propertyNames().stream()
                .filter(now::has)
                .toList()
                .equals(now.propertyNames().stream().filter(first::has).toList());
    }

    /** The items of a list under the names that they were opened with, if each has one of its own. */
    private static Optional<JsonNode> byName(JsonNode list) {
        ObjectNode named = Json.object();
        for (JsonNode item : list)
            item.path(item.has("renamedFrom") ? "renamedFrom" : "name")
                    .stringValueOpt()
                    .ifPresent(name -> named.set(name, item));
        return list.isArray() && named.size() == list.size() ? Optional.of(named) : Optional.empty();
    }
}
