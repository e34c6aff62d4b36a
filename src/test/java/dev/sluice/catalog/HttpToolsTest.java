package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import java.net.URLDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class HttpToolsTest {
    private static final String PETS = """
            openapi: 3.0.3
            info: {title: Pet shop}
            servers: [{url: /v1}]
            security: [{key: []}]
            paths:
              /pets/{pet-id}:
                parameters: [{$ref: '#/components/parameters/Id'}]
                get:
                  operationId: pets/get
                  summary: Finds a pet
                  parameters:
                    - {name: default, in: query, schema: {type: array, items: {type: string, enum: [a, b]}}}
                    - &trace {name: X-Trace, in: header, schema: {type: string}}
                put:
                  parameters: [*trace]
                  requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
                post:
                  operationId: upload
                  requestBody: {content: {multipart/form-data: {}}}
            components:
              securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
              parameters: {Id: {name: pet-id, in: path, required: true, schema: {type: integer}}}
              schemas:
                Pet:
                  type: object
                  required: [id, name]
                  properties: {id: {type: integer, readOnly: true}, name: {type: string}, tag: {type: string, nullable: true}, mother: {$ref: '#/components/schemas/Pet'}}
            """;

    private final FakeServer shop = new FakeServer((request, exchange) -> FakeServer.send(
            exchange, request.target().contains("404") ? 404 : 200, "application/json", "{\"said\":\"hello\"}"));

    @Test
    void oneFormMakesAPrivateActionThatIsTriedAndThenAnAgentsTool() {
        FakeModel model = FakeModel.that(
                calls("note", "{id: 'a/b', text: 'Late'}"), calls("note", "{id: '404', text: 'x'}"), says("Done."));
        TestFlow flow = model.flow("{}", "{}");
        JsonNode tool = json(
                "{name: 'note', description: 'Notes it.', method: 'POST', url: '%s/orders/{id}', params: [{name: 'text', in: 'field', required: true}, {name: 'due-at', in: 'field'}]}",
                shop.url());
        String route = "flows/" + flow.name() + "/draft/http-tools";

        assertThat(ADMIN.post(route + "/test", json("{tool: %s, params: {id: '1', text: 'Hi', due_at: 'May'}}", tool))
                        .ok()
                        .path("result"))
                .isEqualTo(json("{result: {said: 'hello'}}"));
        ADMIN.post(
                        route,
                        json(
                                "{tool: %s, agent: '/actions/0/nodes/0', revision: %s}",
                                tool, flow.draft().path("revision")))
                .ok();
        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        flow.result();

        assertThat(shop.received().subList(0, 2))
                .extracting(request -> request.target() + " " + request.body())
                .containsExactly("/orders/1 {\"text\":\"Hi\",\"due-at\":\"May\"}", "/orders/a%2Fb {\"text\":\"Late\"}");
        assertThat(model.results().getLast()).contains("answered 404", "hello");
        assertThat(flow.draft().at("/flow/actions/1/private").booleanValue()).isTrue();
        assertThat(ADMIN.post(
                                route + "/test",
                                json("{tool: {name: 'any', description: 'Any.', url: 'https://{host}/x'}}"))
                        .refused(422))
                .contains("can't choose");
    }

    @Test
    void anOpenApiDocumentBecomesAFlowOfItsChosenOperations() {
        byte[] document = PETS.getBytes(UTF_8);
        JsonNode operations = ADMIN.post("openapi/operations", document).ok().path("items");
        assertThat(each(operations, "name")).containsExactly("pets_get", "upload", "put_pets_pet_id");
        assertThat(each(operations, "unsupported")).containsExactly("", "Its body is multipart/form-data.", "");

        String name = unique("pets");
        ADMIN.send("PUT", "secrets/PETS", "{value: 'key-of-the-pets'}").ok();
        String route = "openapi/import?name=%s&operations=pets_get,put_pets_pet_id&secret=PETS".formatted(name);
        assertThat(ADMIN.post(route, document).refused(422)).contains("give a baseUrl");
        assertThat(ADMIN.post(route + "&baseUrl=" + shop.url(), document)
                        .is(201)
                        .path("problems"))
                .isEmpty();
        ADMIN.post("flows/" + name + "/publish", null).ok();
        FakeModel model = FakeModel.that(
                calls("pets_pets_get", "{pet_id: 7, default_: ['a', 'b']}"),
                calls("pets_put_pets_pet_id", "{pet_id: 7, X_Trace: 'on', body: {name: 'Rex', tag: null}}"),
                calls("pets_put_pets_pet_id", "{pet_id: 7, body: {tag: 'x'}}"),
                says("Done."));
        model.flow("{tools: [{type: 'flow', flow: '%s', name: 'pets'}]}".formatted(name), "{}")
                .result();

        assertThat(shop.received())
                .extracting(request -> String.join(
                        " ",
                        request.method(),
                        request.target(),
                        request.headers().getFirst("X-Key"),
                        request.body()))
                .containsExactly(
                        "GET /pets/7?default=a&default=b key-of-the-pets ",
                        "PUT /pets/7 key-of-the-pets {\"name\":\"Rex\",\"tag\":null}");
        assertThat(model.results().getLast()).contains("failed", "name");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "swagger: '2.0' | Swagger 2",
                "name,age | no OpenAPI 3",
                "openapi: 3.1.0 | no operations",
                "a: [ | neither JSON nor YAML"
            })
    void anotherKindOfFileIsRefusedWithItsCause(String document, String cause) {
        assertThat(ADMIN.post("openapi/operations", document.getBytes(UTF_8)).text())
                .contains(cause);
    }

    @Test
    void whatIsNestedInAFormIsNamedInBrackets() {
        App.flow(
                        "{nodes: [{id: 'send', type: 'http', method: 'POST', url: '%s', headers: {'Content-Type': 'application/x-www-form-urlencoded'}, body: {tags: ['a', 'b'], items: [{price: 1}]}}]}",
                        shop.url())
                .result();

        assertThat(URLDecoder.decode(shop.received().getFirst().body(), UTF_8))
                .isEqualTo("tags=a&tags=b&items[0][price]=1");
    }
}
