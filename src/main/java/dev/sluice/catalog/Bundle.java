package dev.sluice.catalog;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.model.Model;
import dev.sluice.model.Provider;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Everything that users build, as one document. */
public record Bundle(
        @Key("$schema") @Help("For editors. Sluice doesn't read it.") @Nullable
        String schema,

        @Range(min = 1, max = FORMAT) int format,

        @Help("Its flows are then all that this project has. Applying it retires the project's others.") @Name @Nullable
        String project,

        @Help("What an installation must have for it. An export writes this, and an apply also works it out by itself.")
        List<Need> needs,

        List<Model> models,
        List<ObjectClass> classes,
        List<Flow> flows) {
    public static final int FORMAT = 1;

    public static final int MAX_MB = 64;

    /** A bundle of one model, class or flow. */
    public static JsonNode of(String list, JsonNode only) {
        return Json.object().put("format", FORMAT).set(list, Json.array().add(only));
    }

    /** A bundle as a catalog of its own, for where there is no server. Who may use what is not checked. */
    public static CatalogSnapshot snapshotOf(JsonNode document) {
        Bundle bundle = Shapes.read(Bundle.class, document);
        NavigableMap<String, Model> models = new TreeMap<>();
        bundle.models().forEach(model -> models.put(model.name(), model));
        // A replay asks no model, so a name is enough for one that belongs to the installation.
        bundle.needs().stream()
                .filter(need -> need.kind() == Need.Kind.MODEL)
                .forEach(need -> models.putIfAbsent(
                        need.name(),
                        Shapes.read(
                                Model.class,
                                Json.object()
                                        .put("name", need.name())
                                        .put("provider", Provider.ANTHROPIC.toString())
                                        .set("price", Json.object().put("input", 0)))));
        var schema = new Schema(bundle.classes().stream()
                .map(definition -> DataClass.plan(definition, null, new UUID(0, 0)))
                .toList());
        var asWritten = new CatalogSnapshot(0, models, schema, byName(bundle.flows()));
        var problems = new Problems();
        List<Flow> flows = new ArrayList<>();
        for (int i = 0; i < bundle.flows().size(); i++) {
            String place = "/flows/" + i;
            CheckedFlow checked = CheckedFlow.of(document.at(place), asWritten, SchemaChanges.NONE, Optional.empty());
            problems.addAll(place, checked.errors());
            flows.add(checked.flow());
        }
        problems.throwAs(Failure.VALIDATION);
        return new CatalogSnapshot(0, models, schema, byName(flows));
    }

    private static NavigableMap<String, CatalogSnapshot.FlowVersion> byName(List<Flow> flows) {
        NavigableMap<String, CatalogSnapshot.FlowVersion> versions = new TreeMap<>();
        flows.forEach(flow -> versions.put(flow.name(), new CatalogSnapshot.FlowVersion(UUID.randomUUID(), 0, flow)));
        return versions;
    }
}
