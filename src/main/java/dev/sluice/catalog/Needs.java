package dev.sluice.catalog;

import dev.sluice.access.User;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A flow as a bundle of its own: with the models, classes and flows that it uses, as far as the caller may open them. */
final class Needs {
    private final Library library;
    private final Set<UUID> openFlows;
    private final Map<String, Flow> flows = new TreeMap<>();
    private final Map<String, ClassTable> classes = new TreeMap<>();

    private Needs(Library library, Set<UUID> openFlows) {
        this.library = library;
        this.openFlows = openFlows;
    }

    static JsonNode bundle(User caller, StoredFlow stored, Library library, Set<UUID> openFlows) {
        var needs = new Needs(library, openFlows);
        needs.add(stored.readDraft());
        Set<String> models =
                Shapes.all(ModelRef.class, needs.flows).map(ModelRef::name).collect(Collectors.toSet());
        JsonNode bundle = ShapeWriter.write(new Bundle(
                Bundle.FORMAT,
                library.models().values().stream()
                        .filter(model -> caller.builds() && models.contains(model.name()))
                        .toList(),
                needs.classes.values().stream()
                        .filter(table -> table.isOpenTo(caller))
                        .map(ClassTable::definition)
                        .toList(),
                List.copyOf(needs.flows.values())));
        // As it was typed: reading a half-filled draft puts blanks where its mistakes are.
        Json.put(bundle, "/flows/" + List.copyOf(needs.flows.keySet()).indexOf(stored.name()), stored.draft());
        return bundle;
    }

    private void add(Flow flow) {
        if (flows.putIfAbsent(flow.name(), flow) != null) return;
        Shapes.all(ClassRef.class, flow).forEach(used -> addClass(used.name()));
        Shapes.all(Typed.class, flow).forEach(declared -> addClass(declared.objectClass()));
        Shapes.all(FlowRef.class, flow)
                .flatMap(used -> Stream.ofNullable(library.flows().get(used.name())))
                .filter(version -> openFlows.contains(version.flowId()))
                .forEach(version -> add(version.flow()));
    }

    private void addClass(@Nullable String name) {
        library.schema().find(name).filter(table -> !table.isBuiltIn()).ifPresent(table -> {
            if (classes.putIfAbsent(table.name(), table) == null)
                table.definition().properties().forEach(property -> addClass(property.objectClass()));
        });
    }
}
