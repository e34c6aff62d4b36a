package dev.sluice.flow;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.ModelRef.PicksModels;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The names of the models, classes and other flows that a flow uses, by itself or through any of those. */
public final class Dependencies {
    private final CatalogSnapshot snapshot;
    private final String root;
    private final Predicate<CatalogSnapshot.FlowVersion> followed;
    private final Set<String> models = new TreeSet<>();
    private final Set<String> classes = new TreeSet<>();
    private final Set<String> flows = new TreeSet<>();

    private Dependencies(CatalogSnapshot snapshot, String root, Predicate<CatalogSnapshot.FlowVersion> followed) {
        this.snapshot = snapshot;
        this.root = root;
        this.followed = followed;
    }

    public static Dependencies of(Flow flow, CatalogSnapshot snapshot) {
        return of(flow, snapshot, _ -> true);
    }

    /** @param followed the other flows that count. The rest are left out, with what only they use */
    public static Dependencies of(
            Flow flow, CatalogSnapshot snapshot, Predicate<CatalogSnapshot.FlowVersion> followed) {
        var found = new Dependencies(snapshot, flow.name(), followed);
        found.add(flow);
        return found;
    }

    /** Only those that the library has. */
    public Set<String> names(BundlePart part) {
        return Collections.unmodifiableSet(
                switch (part) {
                    case MODEL -> models;
                    case CLASS -> classes;
                    case FLOW -> flows;
                });
    }

    /** How a library, which may be another, defines those of these names that it has. */
    public List<Object> definitionsIn(CatalogSnapshot other) {
        List<Object> all = new ArrayList<>();
        models.forEach(name -> Optional.ofNullable(other.models().get(name)).ifPresent(all::add));
        classes.forEach(
                name -> other.schema().find(name).map(DataClass::definition).ifPresent(all::add));
        flows.forEach(name -> Optional.ofNullable(other.flows().get(name))
                .map(CatalogSnapshot.FlowVersion::flow)
                .ifPresent(all::add));
        return all;
    }

    private void add(Flow flow) {
        for (Object part : Shapes.all(java.lang.Record.class, flow).toList()) {
            switch (part) {
                case ModelRef used -> addModels(model -> model.name().equals(used.name()));
                case PicksModels tool -> addModels(model -> !Collections.disjoint(model.tags(), tool.modelTags()));
                case ClassRef used -> addClass(used.name());
                case RunsSql sql -> sql.classesRead(snapshot.schema()).forEach(read -> addClass(read.name()));
                case Typed declared -> addClass(declared.objectClass());
                case FlowRef used -> addFlow(used.name());
                default -> {}
            }
        }
    }

    private void addModels(Predicate<Model> used) {
        snapshot.models().values().stream().filter(used).map(Model::name).forEach(models::add);
    }

    private void addClass(@Nullable String name) {
        snapshot.schema().find(name).filter(dataClass -> !dataClass.isBuiltIn()).ifPresent(dataClass -> {
            if (classes.add(dataClass.name()))
                dataClass.definition().properties().forEach(property -> addClass(property.objectClass()));
        });
    }

    private void addFlow(String name) {
        CatalogSnapshot.FlowVersion version = snapshot.flows().get(name);
        if (version != null && !name.equals(root) && followed.test(version) && flows.add(name)) add(version.flow());
    }
}
