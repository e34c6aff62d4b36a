package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonSchemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BundleSchemaTest {
    private static final JsonNode SCHEMA = App.NOBODY.get("bundle.schema.json").ok();

    private static List<Path> files(String folder, String ending) throws IOException {
        try (Stream<Path> all = Files.walk(Path.of(folder))) {
            return all.filter(file -> file.toString().endsWith(ending)).toList();
        }
    }

    @Test
    void itTakesEveryExample() throws IOException {
        Map<Path, JsonNode> bundles = new TreeMap<>();
        for (Path file : files("examples", "bundle.json")) bundles.put(file, Json.parse(Files.readAllBytes(file)));
        // Its types are only in the schema of a server that has the plug-in.
        bundles.keySet().removeIf(file -> file.startsWith("examples/plugin"));
        for (Path file : files("flow-nodes/examples", ".json"))
            bundles.put(file, Json.parse(Files.readAllBytes(file)).path("bundle"));

        assertThat(bundles).hasSizeGreaterThan(50).allSatisfy((_, bundle) -> JsonSchemas.require(SCHEMA, bundle));
    }

    @Test
    void itTakesAnExportWithItsNeedsAndTests() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun.rehearsalOf(closing.flow()).keepAs("closes all");
        JsonNode export = ADMIN.get("flows/%s/export".formatted(closing.flow().name()))
                .ok()
                .asObject()
                .put("project", "blåbær")
                .put("$schema", "bundle.schema.json");

        assertThat(JsonSchemas.require(SCHEMA, export).at("/flows/0/tests")).hasSize(1);
        ADMIN.post("apply?dryRun=true&force=true", export).ok();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {name: 'my flow'}                                                                                | /flows/0/name
            {name: 'f', action: []}                                                                          | action
            {name: 'f', actions: [{name: 'a', nodes: [{id: 'n', type: 'lgo'}]}]}                             | /nodes/0/type
            {name: 'f', actions: [{name: 'a', nodes: [{id: 'n', type: 'log', message: 'x', levle: 'warn'}]}]} | levle
            {name: 'f', actions: [{name: 'a', nodes: [{id: 'n', type: 'http'}]}]}                            | url
            {name: 'f', actions: [{name: 'a', nodes: [{id: 'n', type: 'sleep', seconds: 'ten'}]}]}           | /nodes/0/seconds
            {name: 'f', actions: [{name: 'a', params: [{name: 'p', type: 'text'}]}]}                         | /params/0/type
            {name: 'f', actions: [{name: 'a', runBy: 'support'}]}                                            | /runBy
            """)
    void itRefusesWhatSluiceWould(String flow, String place) {
        JsonNode bundle = Bundle.of("flows", json(flow));
        assertThatThrownBy(() -> JsonSchemas.require(SCHEMA, bundle)).hasMessageContaining(place);
        ADMIN.post("apply?dryRun=true", bundle).is(422);
    }
}
