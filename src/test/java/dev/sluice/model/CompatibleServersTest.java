package dev.sluice.model;

import static dev.sluice.model.FakeProvider.answers;
import static dev.sluice.model.FakeProvider.events;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The ways in which servers that speak Chat Completions differ. The answers here are made up. */
class CompatibleServersTest {
    private static final FakeTurn HELLO = says("Hello.");

    private static FakeProvider streaming(String finish, String... deltas) {
        return new FakeProvider(
                "openai-chat",
                FakeTurn.streams(finish, Stream.of(deltas).map(Documents::json).toList()));
    }

    @Test
    void callsAreToldApartHoweverTheyArrive() {
        Reply reply = streaming(
                        "stop",
                        "{tool_calls: [{index: 0, id: 'a', function: {name: 'add', arguments: '{\"n\":'}}]}",
                        "{tool_calls: [{index: 0, id: 'a', function: {name: 'add', arguments: '1}'}}]}",
                        "{tool_calls: [{index: 0, id: 'b', function: {name: 'add', arguments: {n: 2}}}]}",
                        "{tool_calls: [{index: 1, id: '', function: {name: 'add', arguments: null}}]}")
                .ask();
        assertThat(reply.calls()).map(ToolCall::input).containsExactly(json("{n: 1}"), json("{n: 2}"), json("{}"));
        assertThat(reply.calls().getLast().id()).matches("[A-Za-z0-9]{9}");
    }

    @Test
    void thinkingIsNoTextAndGoesBack() {
        FakeProvider provider = streaming(
                "tool_calls",
                "{reasoning: 'a', reasoning_content: 'Hm', reasoning_details: [{type: 'reasoning.text', index: 0, text: 'Hm'}]}",
                "{reasoning_content: 'm.', reasoning_details: [{type: 'reasoning.text', index: 0, text: 'm.', signature: 'sig'}]}",
                "{content: [{type: 'thinking', thinking: [{type: 'text', text: 'b'}]}, {type: 'text', text: 'Adding.'}]}");
        assertThat(provider.requestAfter(provider.ask()).at("/messages/2"))
                .isEqualTo(
                        json(
                                "{role: 'assistant', content: 'Adding.', reasoning_content: 'Hmm.', reasoning_details: [{type: 'reasoning.text', index: 0, text: 'Hmm.', signature: 'sig'}]}"));
    }

    @Test
    void theProvidersOwnReasonShowsACapAndTheTotalShowsReasoning() {
        Reply reply = new FakeProvider(
                        "openai-chat",
                        events(
                                "{choices: [{delta: {}, finish_reason: 'tool_calls', native_finish_reason: 'MAX_TOKENS'}], usage: {prompt_tokens: 10, completion_tokens: 2, total_tokens: 50}}"))
                .ask();
        assertThat(List.of(reply.stop(), reply.usage().outputTokens())).containsExactly(Reply.Stop.MAX_TOKENS, 40L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            Use max_completion_tokens instead of max_tokens                        | /max_completion_tokens | 100
            Unknown field: stream_options                                          | /stream_options        | ~~
            Function tools are not supported unless reasoning_effort is set to none | /reasoning_effort      | none
            Unexpected role `user` after role `tool`                               | /messages/4/role       | assistant
            """)
    void aRefusalThatNamesItsCureIsMendedAtOnce(String message, String place, String value) {
        var provider = new FakeProvider("openai-chat", fails(400, message), HELLO);
        JsonNode request = provider.requestAfter(
                Reply.of("", List.of(ToolCall.of("a", "add", Json.object(), null))), new Message.FromUser("And?"));
        assertThat(Json.spliced(request.at(place))).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            400 | {error: {code: 'context_length_exceeded', message: 'Too long'}}   | context window: Too long
            400 | {error: 'prompt too long'}                                        | context window: prompt too long
            422 | {detail: [{msg: 'Bad field'}]}                                    | Bad field
            200 | {status: 'ok'}                                                    | base URL
            """)
    void anErrorThatWillNotPassIsShownInTheProvidersWords(int status, String body, String words) {
        var provider = new FakeProvider("openai-chat", answers(status, body));
        assertThatThrownBy(provider::ask).hasMessageContaining(words);
        assertThat(provider.received()).hasSize(1);
    }

    @Test
    void aServerIsTriedAgainThreeTimesUnlessItSaysNotTo() {
        var failing = new FakeProvider(
                "openai-chat", answers(500, "{error: {message: 'tools param requires --jinja flag'}}"));
        assertThatThrownBy(failing::ask).hasMessageContaining("after 4 tries").hasMessageContaining("--jinja");
        var final500 = new FakeProvider("openai-chat", answers(500, "{}", "x-should-retry", "false"));
        assertThatThrownBy(final500::ask).hasMessageContaining("HTTP 500");
        assertThat(final500.received()).hasSize(1);
    }

    @Test
    void aCallThatTheProviderRefusesGoesBackToTheModelAsAFailedCall() {
        FakeModel model = FakeModel.that(
                events(
                        "{error: {code: 'tool_use_failed', status_code: 400, message: 'n is missing', failed_generation: '{\"name\": \"add\", \"arguments\": {}}'}}"),
                HELLO);
        assertThat(model.flow("{}", "{}").result().path("lastMessage").stringValue())
                .isEqualTo("Hello.");
        assertThat(model.results()).singleElement().asString().startsWith("Tool add failed: n is missing");
    }

    private static JsonNode piece(String name, String arguments) {
        return json(
                "{tool_calls: [{index: 0, id: '', function: {name: '%s', arguments: %s}}]}",
                name, Json.text(arguments));
    }

    @Test
    void callsWithoutIdsAreNeitherMergedNorInvented() {
        FakeModel model = FakeModel.that(
                FakeTurn.streams("tool_calls", List.of(piece("a", ""), piece("b", "{\"x\":1}"), piece("b", ""))),
                says("Done."));
        JsonNode log = model.flow("{}", "{}").result().path("toolCallLog");
        assertThat(Documents.each(log, "name")).containsExactly("a", "b");
        assertThat(Documents.each(log, "input")).containsExactly("{}", "{\"x\":1}");
    }

    @Test
    void anEndingThatSaysTheReplyBrokeIsRetriedAndOneThatSaysItWasBlockedIsAnError() {
        List<JsonNode> half = List.of(json("{content: 'Half'}"));
        FakeModel broken =
                FakeModel.that(FakeTurn.inTurn(FakeTurn.streams("insufficient_system_resource", half), says("Whole.")));
        assertThat(broken.flow("{}", "{}").result().path("lastMessage").stringValue())
                .isEqualTo("Whole.");
        assertThat(FakeModel.that(FakeTurn.streams("content_filter: PROHIBITED_CONTENT", half))
                        .flow("{}", "{}")
                        .error())
                .contains("refused");
    }

    @Test
    void aReplyCountsOnceItHasEndedThoughTheConnectionStaysOpen() {
        FakeModel model = FakeModel.that((request, exchange) -> {
            says("Done.").answer(request, exchange);
            exchange.getResponseBody().flush();
            FakeTurn.hangs().answer(request, exchange);
        });
        assertThat(model.flow("{limits: {timeoutSeconds: 20}}", "{}")
                        .result()
                        .path("lastMessage")
                        .stringValue())
                .isEqualTo("Done.");
    }

    @Test
    void aQuirkIsRememberedOnlyIfItHelped() {
        FakeModel model = FakeModel.that(FakeTurn.inTurn(
                FakeTurn.fails(400, "Bad schema at temperature"),
                FakeTurn.fails(400, "Bad schema at temperature"),
                says("Done.")));
        TestFlow flow = model.flow("{}", "{}");
        assertThat(flow.error()).contains("Bad schema");
        flow.result();
        assertThat(model.requests().getLast().has("temperature")).isTrue();
    }

    @Test
    void aKeyThatAServerEchoesIsScrubbed() {
        String secret = Documents.unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'sk-a-long-enough-key'}")
                .ok();
        FakeModel model = FakeModel.with(
                "{apiKeySecret: '%s'}".formatted(secret),
                (request, exchange) ->
                        says(request.headers().getFirst("Authorization")).answer(request, exchange));
        assertThat(model.flow("{}", "{}").result().path("lastMessage").stringValue())
                .isEqualTo("Bearer [secret]");
    }
}
