package dev.sluice.upgrade;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.model.Model;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A published flow, as the questions about it need it. Nodes and tools are found by their type's name. */
record PublishedFlow(
        CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, JsonNode document, boolean hasTests) {
    String name() {
        return version.flow().name();
    }

    /** Its nodes, tools and triggers of these types. */
    Stream<JsonNode> parts(String... types) {
        return within(document)
                .filter(part -> List.of(types).contains(part.path("type").stringValue("")));
    }

    private static Stream<JsonNode> within(JsonNode json) {
        return Stream.concat(Stream.of(json), json.valueStream().flatMap(PublishedFlow::within));
    }

    boolean has(String... types) {
        return parts(types).findAny().isPresent();
    }

    /** Its data and file tools that have one of these operations. */
    Stream<JsonNode> dataTools(String... operations) {
        return parts("dataSource", "files")
                .filter(tool -> tool.path("operations")
                        .valueStream()
                        .map(Json::spliced)
                        .anyMatch(List.of(operations)::contains));
    }

    boolean saves() {
        return has("persistObjects") || dataTools("persist").findAny().isPresent();
    }

    boolean persists(JsonNode dataSource) {
        return parts("persistObjects")
                .anyMatch(node -> node.path("dataSources").values().contains(dataSource));
    }

    boolean mentions(String regex) {
        return Pattern.compile(regex).matcher(Json.text(document)).find();
    }

    Stream<FlowContext> actions() {
        return version.flow().actions().stream().map(action -> FlowContext.of(snapshot, version, action));
    }

    Stream<Property> properties() {
        return Shapes.all(ClassRef.class, version.flow())
                .flatMap(used -> snapshot.schema().find(used.name()).stream())
                .flatMap(dataClass -> dataClass.definition().properties().stream());
    }

    Stream<Model> models() {
        return Shapes.all(ModelRef.class, version.flow())
                .flatMap(used -> Stream.ofNullable(snapshot.models().get(used.name())));
    }
}
