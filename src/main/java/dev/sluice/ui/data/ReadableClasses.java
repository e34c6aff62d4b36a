package dev.sluice.ui.data;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Classes with only the properties that the caller may read, for what offers a choice among those. */
final class ReadableClasses {
    private ReadableClasses() {}

    /** The objects' own class, and those that its references lead to. */
    static Schema around(DirectObjects objects) {
        DataClass own = narrowed(objects, objects.dataClass());
        Stream<DataClass> targets = own.references().stream()
                .flatMap(reference -> objects.readableTarget(reference).stream())
                .filter(target -> !target.name().equals(own.name()))
                .distinct()
                .map(target -> narrowed(objects, target));
        return new Schema(Stream.concat(Stream.of(own), targets).toList());
    }

    static DataClass narrowed(DirectObjects objects, DataClass of) {
        ObjectNode json = ShapeWriter.write(of.definition()).asObject();
        json.putArray("properties")
                .addAll(objects.properties(of, Grant.Operation.READ).stream()
                        .map(ShapeWriter::write)
                        .toList());
        return new DataClass(of.id(), new ShapeReader().read(ObjectClass.class, json), of.propertyIds(), of.owners());
    }
}
