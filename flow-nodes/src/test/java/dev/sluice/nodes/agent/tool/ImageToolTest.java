package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.value.Json;
import java.util.Base64;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ImageToolTest {
    private static final byte[] PNG = HexFormat.of().parseHex("89504e470d0a1a0a00000000");

    @Test
    void anImageIsDrawnAndThenChangedAndBothAreCharged() {
        var download = new FakeServer((_, exchange) -> {
            exchange.sendResponseHeaders(200, PNG.length);
            exchange.getResponseBody().write(PNG);
        });
        String painter = unique("painter");
        var endpoint = new FakeServer((request, exchange) -> FakeServer.send(
                exchange,
                request.body().contains("forbidden") ? 400 : 200,
                "application/json",
                json(
                                "{error: {message: 'Not that.'}, usage: {input_tokens: 0, output_tokens: 1000}, data: [%s]}",
                                request.target().endsWith("edits")
                                        ? "{url: '%s'}".formatted(download.url())
                                        : "{b64_json: '%s'}"
                                                .formatted(Base64.getEncoder().encodeToString(PNG)))
                        .toString()));
        ADMIN.apply(
                        "models",
                        json(
                                "{name: '%s', provider: 'openai-chat', model: 'gpt-image-1', baseUrl: '%s', price: {output: 40}}",
                                painter, endpoint.url()))
                .ok();
        String posters =
                App.objectClass("{file: true, properties: [{name: 'campaign', type: 'string', required: true}]}");
        FakeModel model = FakeModel.that(
                calls("generate_image", "{prompt: 'A kettle', name: 'kettle.jpg', size: '1024x1024'}"),
                FakeTurn.given(results -> calls(
                        "generate_image",
                        "{prompt: 'In red', original: %s}"
                                .formatted(Json.parse(results.getFirst()).path("id")),
                        "generate_image",
                        "{prompt: 'forbidden'}",
                        "persist_files_posters",
                        "{}")),
                says("Done."));

        JsonNode run = model.flow(
                        "{tools: [{type: 'image', dataSource: 'posters', model: '%s', values: {campaign: 'spring'}}, {type: 'files', dataSource: 'posters', operations: ['persist']}]}"
                                .formatted(painter),
                        "{dataSources: [{name: 'posters', class: '%s'}]}".formatted(posters))
                .run();

        assertThat(each(ADMIN.objects(posters), "name")).containsExactly("kettle.png", "image2.png");
        assertThat(endpoint.received().getFirst().json())
                .isEqualTo(json("{model: 'gpt-image-1', prompt: 'A kettle', size: '1024x1024'}"));
        assertThat(endpoint.received().get(1).body()).contains("name=\"image\"", "image/png", "In red");
        assertThat(model.results().get(2)).contains("Not that.");
        assertThat(run.at("/usage/cost").decimalValue()).isEqualByComparingTo("0.08");
        assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
    }
}
