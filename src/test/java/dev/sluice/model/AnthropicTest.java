package dev.sluice.model;

import static dev.sluice.model.FakeProvider.answers;
import static dev.sluice.model.FakeProvider.events;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The answers here are made up, after the types in Anthropic's SDK. */
class AnthropicTest {
    private static final String START =
            "{type: 'message_start', message: {content: [], usage: {input_tokens: 3, cache_read_input_tokens: 90, cache_creation_input_tokens: 7, output_tokens: 1}}}";
    private static final FakeTurn HELLO =
            answers(200, "{content: [{type: 'text', text: 'Hello.'}], stop_reason: 'end_turn'}");

    private static String start(int index, String block) {
        return "{type: 'content_block_start', index: %d, content_block: %s}".formatted(index, block);
    }

    private static String delta(int index, String delta) {
        return "{type: 'content_block_delta', index: %d, delta: %s}".formatted(index, delta);
    }

    @Test
    void thinkingGoesBackInOrderAndAllResultsAndFilesInOneMessage() {
        var provider = new FakeProvider(
                "anthropic",
                events(
                        START,
                        start(0, "{type: 'thinking', thinking: '', signature: ''}"),
                        delta(0, "{thinking: 'Hm'}"),
                        delta(0, "{thinking: 'm.'}"),
                        delta(0, "{signature: 'sig'}"),
                        start(1, "{type: 'redacted_thinking', data: 'xyz'}"),
                        start(2, "{type: 'text', text: ' '}"),
                        start(3, "{type: 'tool_use', id: 'a', name: 'add', input: {}}"),
                        delta(3, "{partial_json: '{\"n\"'}"),
                        delta(3, "{partial_json: ':1}'}"),
                        start(4, "{type: 'tool_use', id: 'b.1', name: 'add', input: {}}"),
                        delta(4, "{partial_json: '{\"n'}"),
                        "{type: 'message_delta', delta: {stop_reason: 'tool_use'}, usage: {input_tokens: null, output_tokens: 20}}",
                        "{type: 'message_stop'}"));
        Reply reply = provider.ask();
        assertThat(reply.usage())
                .as("cached tokens count, at their own price")
                .isEqualTo(new Usage(100, 20, new BigDecimal("0.00219")));
        assertThat(provider.requestAfter(
                                reply,
                                new Message.ShownFile("a.pdf", "application/pdf", new byte[] {1}),
                                new Message.ShownFile("a.png", "image/png", new byte[] {2}))
                        .path("messages"))
                .isEqualTo(json("""
                [{role: 'user', content: [{type: 'text', text: 'Go.'}]},
                 {role: 'assistant', content: [{type: 'thinking', thinking: 'Hmm.', signature: 'sig'}, {type: 'redacted_thinking', data: 'xyz'},
                   {type: 'tool_use', id: 'a', name: 'add', input: {n: 1}}, {type: 'tool_use', id: 'b_1', name: 'add', input: {}}]},
                 {role: 'user', content: [{type: 'tool_result', tool_use_id: 'a', content: '3', is_error: false}, {type: 'tool_result', tool_use_id: 'b_1', content: '3', is_error: false},
                   {type: 'text', text: 'The file "a.pdf", which a tool opened:'}, {type: 'document', source: {type: 'base64', media_type: 'application/pdf', data: 'AQ=='}},
                   {type: 'text', text: 'The file "a.png", which a tool opened:'}, {type: 'image', source: {type: 'base64', media_type: 'image/png', data: 'Ag=='}, cache_control: {type: 'ephemeral'}}]}]"""));
    }

    @Test
    void theRequestHasItsKeyItsCacheMarksAndNoBlankTurn() {
        var provider = new FakeProvider("anthropic", HELLO);
        provider.ask(Reply.of(" \n", List.of()), new Message.FromUser("Again."));
        FakeServer.Received sent = provider.received().getFirst();
        assertThat(List.of(
                        sent.target(),
                        sent.headers().getFirst("x-api-key"),
                        sent.headers().getFirst("anthropic-version")))
                .containsExactly("/v1/messages", "the-key", "2023-06-01");
        assertThat(provider.request().path("system"))
                .isEqualTo(json("[{type: 'text', text: 'Be brief.', cache_control: {type: 'ephemeral'}}]"));
        assertThat(Documents.each(provider.request().path("messages"), "role")).containsExactly("user");
    }

    @Test
    void thinkingTakesThePlaceOfTheTemperature() {
        var provider = new FakeProvider("anthropic", HELLO);
        provider.ask(new GenerationOptions(BigDecimal.ZERO, 4_000, null, 2_000, null, null));
        assertThat(provider.request().asObject().retain("temperature", "thinking", "output_config"))
                .isEqualTo(json("{thinking: {type: 'enabled', budget_tokens: 2000}}"));
        provider.ask(new GenerationOptions(BigDecimal.ZERO, 4_000, GenerationOptions.Effort.HIGH, null, null, null));
        assertThat(provider.request().asObject().retain("temperature", "thinking", "output_config"))
                .isEqualTo(json("{thinking: {type: 'adaptive'}, output_config: {effort: 'high'}}"));
    }

    @Test
    void anOverloadAndAStreamThatBreaksOffAreTriedAgainAndTheirTextWithdrawn() {
        String overloaded = "{type: 'error', error: {type: 'overloaded_error', message: 'Overloaded'}}";
        String half = start(0, "{type: 'text', text: 'Half'}");
        var provider = new FakeProvider(
                "anthropic",
                answers(529, overloaded),
                events(START, half, overloaded),
                events(START, half, "{type: 'message_delta', delta: {stop_reason: 'end_turn'}}"),
                HELLO);
        assertThat(List.of(provider.ask().text(), provider.shown.toString())).containsOnly("Hello.");
    }

    @Test
    void aSpendLimitIsFinal() {
        var provider = new FakeProvider(
                "anthropic",
                answers(
                        429,
                        "{error: {type: 'rate_limit_error', message: 'Limit', details: {error_code: 'enforced_spend_limit_reached'}}}"));
        assertThatThrownBy(provider::ask).hasMessageContaining("out of credit");
        assertThat(provider.received()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "max_tokens, MAX_TOKENS",
        "model_context_window_exceeded, MAX_TOKENS",
        "refusal, REFUSAL",
        "stop_sequence, END"
    })
    void ends(String reason, Reply.Stop stop) {
        assertThat(new FakeProvider("anthropic", answers(200, "{content: [], stop_reason: '" + reason + "'}"))
                        .ask()
                        .stop())
                .isEqualTo(stop);
    }
}
