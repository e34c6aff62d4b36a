package dev.sluice.catalog.publish;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.edit.Difference;
import dev.sluice.model.Model;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
        Set<Property> unmoved = Difference.unmoved(
                after.stream()
                        .filter(property -> was.counterpart(now, property).isPresent())
                        .toList(),
                property -> before.indexOf(was.counterpart(now, property).orElseThrow()));
        for (Property property : after) {
            String place = "/properties/" + after.indexOf(property);
            Property old = was.counterpart(now, property).orElse(null);
            if (old == null) {
                found.add(of(Difference.How.ADDED, property, null, place));
                continue;
            }
            String oldPlace = "/properties/" + before.indexOf(old);
            if (!unmoved.contains(property)) found.add(of(Difference.How.MOVED, property, oldPlace, place));
            compare("property", old, oldPlace, property, place).forEach(found::add);
        }
        for (Property old : before) {
            if (now.counterpart(was, old).isEmpty())
                found.add(of(Difference.How.REMOVED, old, "/properties/" + before.indexOf(old), null));
        }
        return found;
    }

    private static Difference of(
            Difference.How how, Property property, @Nullable String before, @Nullable String after) {
        return new Difference(how, "property", "", property.name(), before, after, List.of());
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
