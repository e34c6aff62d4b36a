package dev.sluice.nodes.agent.tool.data;

import dev.sluice.flow.Visibility;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the functions of a data source tool or a files tool show. */
record DataSourceVisibility(DataSourceView view) implements Visibility {
    /** What {@code read_file} gives beside a file's properties. */
    private static final List<String> OF_A_FILE = List.of("text", "note");

    @Override
    public Stream<String> properties() {
        return visible().stream().map(property -> view.name() + "." + property);
    }

    private List<String> visible() {
        return Named.names(view.properties());
    }

    @Override
    public Optional<JsonNode> narrow(JsonNode input, JsonNode result) {
        // Which objects matched, their order and a sum all reveal something of the property that was asked about.
        boolean askedOfHidden = Stream.concat(
                        input.findValues("property").stream(), input.findValues("groupBy").stream())
                .map(Json::spliced)
                .anyMatch(name -> !name.isEmpty() && !visible().contains(name));
        boolean isAsText =
                Stream.of("filter", "sort").anyMatch(key -> input.path(key).isString());
        if (askedOfHidden || isAsText || !result.isObject()) return Optional.empty();
        ObjectNode narrowed = Json.copy(result);
        if (result.has("id"))
            return Optional.of(
                    narrowed.retain(Stream.concat(visible().stream(), ofAFile()).toList()));
        for (String list : List.of("objects", "files"))
            if (result.has(list)) narrowed.set(list, Visibility.retain(result.get(list), visible()));
        return Optional.of(narrowed);
    }

    private Stream<String> ofAFile() {
        return OF_A_FILE.stream()
                .filter(_ -> view.dataClass().isFile())
                .map(key -> Named.find(view.dataClass().allProperties(), key).isPresent() ? "$" + key : key);
    }
}
