package dev.sluice.data.classes;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one role may do with a class's objects. */
public record Grant(
        String role,
        List<Operation> operations,

        @Help("Extends the grant from flows to the object routes and the data screens.")
        boolean direct,

        @Help("Only objects that match. Bindings see $user, $now and $today, in the installation's time zone.")
        @Default("[]")
        @EditedAs(Control.FILTER)
        JsonNode where,

        @Help("Only these properties. Left out, all of them.") @EditedAs(Control.GRANTED_PROPERTIES) @Nullable
        List<String> properties) {
    public boolean lists(String property) {
        return properties == null || properties.contains(property);
    }

    void checkProperties(ObjectClass of, String place, Problems problems) {
        for (int i = 0; properties != null && i < properties.size(); i++)
            if (Named.find(of.allProperties(), properties.get(i)).isEmpty())
                problems.add(
                        place + "/properties/" + i,
                        "There is no property %s. %s"
                                .formatted(
                                        Json.quoted(properties.get(i)), Texts.choices(Named.names(of.properties()))));
        for (Property key : of.personalKey())
            if (operations.contains(Operation.READ) && !lists(key.name()))
                problems.add(
                        place + "/properties",
                        "%s is marked gdpr and is in the id of each %s, so it can't be hidden from a role that reads them. List it here, or give the role a class on a view without that column."
                                .formatted(key.name(), of.name()));
    }

    /** The references that its condition follows. Where a binding could name any, all of the class's. */
    public Stream<Typed> hops(DataClass dataClass, Schema schema) {
        List<JsonNode> paths = where.findValues("property");
        boolean open = Binding.isBound(where)
                || Stream.concat(
                                paths.stream(),
                                Stream.concat(Stream.of(where), where.findValues("any").stream())
                                        .flatMap(list -> Stream.concat(Stream.of(list), list.valueStream())))
                        .anyMatch(Binding::isBound);
        if (open) return dataClass.allProperties().stream().map(Typed.class::cast);
        return paths.stream().flatMap(path -> {
            try {
                return PropertyPath.read(path, schema.filterable(dataClass.definition()))
                        .references()
                        .reversed()
                        .stream();
            } catch (Failure _) {
                return Stream.empty(); // the class's own check names it
            }
        });
    }

    public enum Operation {
        READ,
        CREATE,
        UPDATE,
        DELETE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
