package dev.sluice.catalog.publish;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.edit.Difference;
import dev.sluice.model.Model;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What differs between two definitions of a model or a class, told as it is for flows. */
final class DefinitionDifferences {
    private DefinitionDifferences() {}

    static List<Difference> between(Model was, Model now) {
        return compare("model", was, "", now, "").toList();
    }

    static List<Difference> between(DataClass was, DataClass now) {
        List<Property> before = was.definition().properties();
        List<Property> after = now.definition().properties();
        List<Difference> found = new ArrayList<>(
                compare("class", was.definition(), "", now.definition(), "").toList());
        for (Property property : after) {
            String place = "/properties/" + after.indexOf(property);
            was.counterpart(now, property)
                    .ifPresentOrElse(
                            old -> compare("property", old, "/properties/" + before.indexOf(old), property, place)
                                    .forEach(found::add),
                            () -> found.add(new Difference(
                                    Difference.How.ADDED, "property", "", property.name(), null, place, List.of())));
        }
        for (Property old : before) {
            if (now.counterpart(was, old).isEmpty())
                found.add(new Difference(
                        Difference.How.REMOVED,
                        "property",
                        "",
                        old.name(),
                        "/properties/" + before.indexOf(old),
                        null,
                        List.of()));
        }
        return found;
    }

    private static Stream<Difference> compare(String sort, Named was, String before, Named now, String after) {
        List<Difference.Setting> settings = Difference.settings(now.getClass(), own(was), own(now));
        Difference.How how = was.name().equals(now.name()) ? Difference.How.CHANGED : Difference.How.RENAMED;
        return settings.isEmpty()
                ? Stream.empty()
                : Stream.of(new Difference(how, sort, "", now.name(), before, after, settings));
    }

    private static JsonNode own(Named definition) {
        return ShapeWriter.write(definition).asObject().without("properties");
    }
}
