package dev.sluice.model;

import static dev.sluice.model.FakeProvider.answers;
import static dev.sluice.model.FakeProvider.events;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.FakeTurn;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The answers here are made up, after the types in OpenAI's SDK. */
class OpenAiResponsesTest {
    private static final String REASONING = "{id: 'rs', type: 'reasoning', summary: [], encrypted_content: 'whole'}";
    private static final String MESSAGE =
            "{id: 'm', type: 'message', role: 'assistant', status: 'completed', phase: 'commentary', content: [{type: 'output_text', text: 'Adding.', annotations: []}]}";
    private static final String COMPLETED =
            "{type: 'response.completed', response: {status: 'completed', usage: {input_tokens: 50, output_tokens: 9}}}";
    private static final FakeTurn HELLO = answers(
            200,
            "{status: 'completed', output: [{type: 'message', content: [{type: 'output_text', text: 'Hello.'}]}]}");

    private static String done(String item) {
        return "{type: 'response.output_item.done', item: " + item + "}";
    }

    @Test
    void finishedItemsGoBackWithTheirPhaseButNoBrokenArgumentsOrLoneReasoning() {
        var provider = new FakeProvider(
                "openai-responses",
                events(
                        "{type: 'response.output_item.added', item: {id: 'rs', type: 'reasoning', encrypted_content: 'partial'}}",
                        done(REASONING),
                        "{type: 'response.output_text.delta', delta: 'Adding.'}",
                        done(MESSAGE),
                        done("{id: 'fc', type: 'function_call', call_id: 'a', name: 'add', arguments: '{\"n'}"),
                        done(REASONING),
                        COMPLETED));
        assertThat(provider.requestAfter(
                                provider.ask(),
                                new Message.ShownFile("a.pdf", "application/pdf", new byte[] {1}),
                                new Message.ShownFile("a.png", "image/png", new byte[] {2}))
                        .path("input"))
                .isEqualTo(json("""
                [{type: 'message', role: 'user', content: 'Go.'}, %s, %s, {type: 'function_call', call_id: 'a', name: 'add', arguments: '{}', id: 'fc'}, {type: 'function_call_output', call_id: 'a', output: '3'},
                 {type: 'message', role: 'user', content: [{type: 'input_text', text: 'The file "a.pdf", which a tool opened:'}, {type: 'input_file', filename: 'a.pdf', file_data: 'data:application/pdf;base64,AQ=='}]},
                 {type: 'message', role: 'user', content: [{type: 'input_text', text: 'The file "a.png", which a tool opened:'}, {type: 'input_image', detail: 'auto', image_url: 'data:image/png;base64,Ag=='}]}]""", REASONING, MESSAGE));
    }

    @Test
    void nothingIsStoredAndToolsAreNotStrict() {
        var provider = new FakeProvider("openai-responses", HELLO);
        assertThat(provider.ask(new GenerationOptions(
                                BigDecimal.ZERO, 100, GenerationOptions.Effort.LOW, null, null, null))
                        .text())
                .isEqualTo("Hello.");
        assertThat(provider.request().asObject().retain("store", "include", "reasoning"))
                .isEqualTo(
                        json("{store: false, include: ['reasoning.encrypted_content'], reasoning: {effort: 'low'}}"));
        assertThat(provider.request().at("/tools/0/strict").booleanValue()).isFalse();
    }

    @Test
    void aModelThatDoesNotReasonIsNotAskedForItsReasoningAgain() {
        var provider = new FakeProvider(
                "openai-responses",
                answers(400, "{error: {message: 'Encrypted content is not supported with this model.'}}"),
                HELLO);
        provider.ask();
        assertThat(provider.request().has("include")).isFalse();
    }

    @Test
    void errorsInsideAStreamAreFinalOrTriedAgainByTheirKind() {
        assertThatThrownBy(
                        new FakeProvider(
                                "openai-responses",
                                events("{type: 'error', code: 'insufficient_quota', message: 'No money'}"))::ask)
                .hasMessageContaining("out of credit");
        var provider = new FakeProvider(
                "openai-responses",
                events("{type: 'response.failed', response: {status: 'failed', error: {code: 'server_error'}}}"),
                events(done(MESSAGE)),
                HELLO);
        assertThat(provider.ask().text()).isEqualTo("Hello.");
    }

    @Test
    void aCapAndARefusalAreToldFromAnEnding() {
        assertThat(Stream.of(
                                events(
                                        done(REASONING),
                                        "{type: 'response.incomplete', response: {status: 'incomplete', incomplete_details: {reason: 'max_output_tokens'}}}"),
                                events(
                                        done("{type: 'message', content: [{type: 'refusal', refusal: 'No.'}]}"),
                                        COMPLETED))
                        .map(answer -> new FakeProvider("openai-responses", answer)
                                .ask()
                                .stop()))
                .containsExactly(Reply.Stop.MAX_TOKENS, Reply.Stop.REFUSAL);
    }
}
