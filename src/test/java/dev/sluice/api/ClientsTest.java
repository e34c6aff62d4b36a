package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.api.openapi.Doc;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import io.modelcontextprotocol.modern.client.McpClient;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

class ClientsTest {
    private static final String DOUBLE = """
            {name: 'double', description: 'Doubles it.', runBy: ['maths'], params: [{name: 'n', type: 'decimal', required: true}], variables: [{name: 'twice', type: 'decimal'}, {name: 'never', type: 'date'}],
             triggers: [{type: 'mcp'}, {type: 'http', method: 'GET', path: '%s/{n}', auth: {type: 'key'}}], nodes: [{id: 'set', type: 'setVariable', variable: 'twice', value: '{{ $decimal(n).times(2) }}'}]}""";

    private static TestChat published(FakeModel model) {
        return TestChat.of(
                model, "{}", "{tools: [{type: 'param', param: 'text'}]}", "{}", json(DOUBLE, unique("double")));
    }

    @Test
    void theRealClientsFromNpmTalkToAPublishedFlow() throws IOException, InterruptedException {
        FakeTurn greets =
                (request, exchange) -> (FakeModel.said(request.json(), "user").contains("Fail")
                                ? FakeTurn.fails(400, "No.")
                                : calls("get_param_text"))
                        .answer(request, exchange);
        FakeModel model = FakeModel.that(
                greets,
                FakeTurn.inTurn(
                        says("Hello there."),
                        FakeTurn.streams(null, List.of(json("{content: 'Hello '}"))),
                        says("Hello there.")));
        var command =
                new ProcessBuilder(App.NODE, "src/test/clients/talk.ts").redirectError(ProcessBuilder.Redirect.INHERIT);
        TestChat chat = published(model);
        command.environment().putAll(Map.of("SERVER", App.ADDRESS, "KEY", ADMIN.key(), "FLOW", chat.name()));
        Process node = command.start();
        String printed = new String(node.getInputStream().readAllBytes(), UTF_8);
        assertThat(node.waitFor()).isZero();
        assertThat(Json.pretty(Json.parse(printed))).isEqualTo(Json.pretty(json("""
                {openai: {listed: true, answers: [['Hello there.', 'stop', 220], ['Hello there.', 'stop', 220]], unknown: 'NotFoundError not_found', failed: 'InternalServerError model', failedInStream: 'APIError model'},
                 mcp: {tools: [['double', ['n']]], result: {twice: 42, never: null}, wrong: true},
                 agUi: {messages: ['user: Hi', 'assistant: Hello there.', 'user: And then?', 'assistant: Hello there.'], steps: ['Checked text']},
                 openApi: [[], []]}""")));
        assertThat(ADMIN.items("runs?status=failed&flow=" + chat.name()))
                .as("a client doesn't ask again after a failed run")
                .hasSize(2);
    }

    @Test
    void anMcpClientWithoutInitializeGetsTheToolsThatItsKeyMayRun() {
        TestChat chat = published(FakeModel.that(says("Hi.")));
        Function<Client, io.modelcontextprotocol.modern.client.McpSyncClient> as =
                user -> McpClient.sync(HttpClientMcpTransport.builder(URI.create(App.ADDRESS + "/mcp/" + chat.name()))
                                .requestCustomizer(
                                        io.modelcontextprotocol.modern.client.transport.McpHttpRequestCustomizer
                                                .fromSync((_, headers, _) ->
                                                headers.set("Authorization", "Bearer " + user.key())))
                                .build())
                        .build();
        var maths = as.apply(App.user("maths"));
        assertThat(maths.discover().supportedVersions()).contains("2026-07-28");
        assertThat(Json.of(maths.tool("double")
                                .arguments(Map.of("n", new BigDecimal("0.10000000000000000001")))
                                .call()
                                .content())
                        .at("/0/text")
                        .stringValue())
                .isEqualTo("{\"twice\":0.20000000000000000002,\"never\":null}");
        assertThat(as.apply(App.user("other")).listTools().list().tools()).isEmpty();
        App.NOBODY.post("/mcp/" + chat.name(), "{}").is(401);
        ADMIN.post("/mcp/nothing", "{}").is(404);
        ADMIN.get("/mcp/" + chat.name()).is(405);
    }

    /** Users generate clients from these names, which come from Java's. `./sluice docs` adds new ones to the file. */
    @Test
    void schemasAndOperationsKeepTheirPublishedNames() throws IOException {
        JsonNode api = App.NOBODY.get("openapi.json").ok();
        List<String> names = new ArrayList<>(api.at("/components/schemas").propertyNames());
        names.addAll(api.path("paths").findValuesAsString("operationId"));
        // A type of trigger that only the tests have.
        names.remove("NewOrders");

        Path file = Path.of("src/test/resources/openapi-names.txt");
        var published = new TreeSet<>(Texts.words(Files.readString(file)));
        if (Boolean.getBoolean("sluice.docs") && published.addAll(names))
            Files.writeString(file, String.join(" ", published).replaceAll("(.{1,120})( |$)", "$1\n"));

        assertThat(names)
                .as("Run ./sluice docs for a new name. A renamed type keeps its old one with @SchemaName")
                .containsExactlyInAnyOrderElementsOf(published);
    }

    @Test
    void everyRouteIsDescribedAndAFlowShowsOnlyWhatItsReaderMayRun() {
        assertThat(App.bean(RequestMappingHandlerMapping.class).getHandlerMethods().values().stream()
                        .filter(route -> route.getBeanType().getName().startsWith("dev.sluice")
                                && !route.hasMethodAnnotation(Doc.class)))
                .isEmpty();
        JsonNode api = App.NOBODY.get("openapi.json").ok();
        assertThat(api.at("/paths/~1api~1v1~1apply/post/requestBody/content/application~1json/schema/$ref")
                        .stringValue())
                .endsWith("/Bundle");
        assertThat(api.at("/components/schemas/Run/properties").propertyNames())
                .containsExactlyInAnyOrderElementsOf(App.flow("{}")
                        .run()
                        .asObject()
                        .put("unsaved", "")
                        .put("input", "")
                        .propertyNames());

        String path = "flows/%s/openapi.json"
                .formatted(published(FakeModel.that(says("Hi."))).name());
        assertThat(App.user("maths").get(path).ok().path("paths").propertyNames())
                .hasSize(2)
                .allMatch(one -> one.contains("double"));
        assertThat(ADMIN.get(path).ok().path("paths")).hasSize(3);
        App.user("other").get(path).is(404);
        App.NOBODY.get(path).is(401);
    }
}
