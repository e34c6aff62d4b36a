package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HookTest {
    private final String path = Documents.unique("hook");

    private void publish(String trigger, String value) {
        App.flow("""
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], variables: [{name: 'out', type: 'json'}],
                 params: [{name: 'id', type: 'integer'}, {name: 'word', type: 'string'}, {name: 'flags', type: 'boolean', list: true}],
                 nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: %s}]}""", trigger, value);
    }

    @Test
    void paramsComeFromThePathThenTheBodyThenTheQuery() {
        publish(path + "/{id}", "['{{ id }}', '{{ word }}', '{{ flags }}']");
        String url = "/hooks/" + path + "/7?id=1&word=query&flags=true&other=1";
        assertThat(ADMIN.post(url, "{id: 2, word: 'body', unknown: 1}").ok())
                .isEqualTo(json("{out: [7, 'body', [true]]}"));
        assertThat(ADMIN.send(
                                "POST",
                                url,
                                "word=bl%C3%A5+form&flags=false&flags=true".getBytes(UTF_8),
                                "Content-Type",
                                "application/x-www-form-urlencoded")
                        .ok())
                .isEqualTo(json("{out: [7, 'blå form', [false, true]]}"));
        assertThat(ADMIN.post("/hooks/" + path + "/seven", null).refused(422)).contains("id must be a whole number");
    }

    @Test
    void aFixedSegmentOutranksAParam() {
        publish(path + "/{word}", "'any'");
        publish(path + "/new", "'fixed'");
        publish(path + "/{word}/echo", "'{{ word }}'");
        assertThat(ADMIN.post("/hooks/" + path + "/a%2Fb%3B50%25/echo", null)
                        .ok()
                        .path("out")
                        .stringValue())
                .isEqualTo("a/b;50%");
        assertThat(Stream.of("new", "old")
                        .map(last -> ADMIN.post("/hooks/" + path + "/" + last, null)
                                .ok()
                                .path("out")
                                .stringValue()))
                .containsExactly("fixed", "any");
    }

    @Test
    void itNeedsAKeyARoleAndTheRightMethod() {
        publish(path, "1");
        NOBODY.post("/hooks/" + path, "{}").is(401);
        App.user("guest").post("/hooks/" + path, "{}").is(403);
        assertThat(ADMIN.get("/hooks/" + path).header("Allow")).isEqualTo("POST");
        ADMIN.post("/hooks/" + path + "x", "{}").is(404);
    }

    @Test
    void twoFlowsCannotServeOneAddress() {
        publish(path, "1");
        assertThat(App.refusal("{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", path))
                .singleElement()
                .asString()
                .contains("already serves");
    }

    @Test
    void theRequestIsInScopeWithoutTheCallersKey() {
        publish(path, "'{{ $request }}'");
        JsonNode request = ADMIN.send("POST", "/hooks/" + path + "?a=1", "{b: 2}", "X-Trace", "abc")
                .ok()
                .path("out");
        assertThat(List.of(request.at("/headers/x-trace"), request.path("query"), request.path("body")))
                .isEqualTo(List.copyOf(json("['abc', {a: '1'}, {b: 2}]").values()));
        assertThat(request.toString()).doesNotContain(ADMIN.key());
    }

    @Test
    void aFailedRunIsABare500ThatLeadsToItsLog() {
        publish(path, "'{{ word.secretive() }}'");
        Client.Answer answer = ADMIN.post("/hooks/" + path, "{}");
        assertThat(answer.is(500).toString()).doesNotContain("secretive");
        assertThat(ADMIN.get("runs/" + answer.header("Sluice-Run-Id"))
                        .ok()
                        .at("/error/message")
                        .stringValue())
                .contains("secretive");
    }
}
