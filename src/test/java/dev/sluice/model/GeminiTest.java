package dev.sluice.model;

import static dev.sluice.model.FakeProvider.answers;
import static dev.sluice.model.FakeProvider.events;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.value.Json;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The answers here are made up, after the types in Google's SDK. */
class GeminiTest {
    private static final FakeTurn HELLO = answers(
            200,
            "[{candidates: [{content: {parts: [{text: 'Hel'}]}}]}, {candidates: [{content: {parts: [{text: 'lo.'}]}, finishReason: 'STOP'}]}]");

    @Test
    void aSignatureStaysOnItsPartAndAllResultsGoInOneMessage() {
        var provider = new FakeProvider(
                "gemini",
                events(
                        "{candidates: [{content: {parts: [{text: 'Thinking', thought: true}, {text: 'Adding.'}]}}], usageMetadata: {promptTokenCount: 30, thoughtsTokenCount: 5}}",
                        """
                {candidates: [{content: {parts: [{functionCall: {name: 'add', args: {n: 1}}, thoughtSignature: 'sig'}, {functionCall: {id: 'own', name: 'add'}}]}, finishReason: 'STOP'}],
                 usageMetadata: {promptTokenCount: 30, candidatesTokenCount: 10, thoughtsTokenCount: 200}}"""));
        Reply reply = provider.ask();
        assertThat(List.of(
                        reply.text(), reply.usage().inputTokens(), reply.usage().outputTokens()))
                .containsExactly("Adding.", 30L, 210L);
        assertThat(provider.requestAfter(reply, new Message.ShownFile("a.png", "image/png", new byte[] {2}))
                        .path("contents"))
                .isEqualTo(json("""
                [{role: 'user', parts: [{text: 'Go.'}]},
                 {role: 'model', parts: [{text: 'Adding.'}, {functionCall: {name: 'add', args: {n: 1}}, thoughtSignature: 'sig'}, {functionCall: {id: 'own', name: 'add', args: {}}}]},
                 {role: 'user', parts: [{functionResponse: {name: 'add', response: {output: '3'}}}, {functionResponse: {id: 'own', name: 'add', response: {output: '3'}}}]},
                 {role: 'user', parts: [{text: 'The file "a.png", which a tool opened:'}, {inlineData: {mimeType: 'image/png', data: 'Ag=='}}]}]"""));
    }

    @Test
    void anotherModelsCallsAreMarkedAsUnsigned() {
        ToolCall call = ToolCall.of("h1", "add", Json.object(), null);
        JsonNode request = new FakeProvider("gemini", HELLO).requestAfter(Reply.of("", List.of(call, call)));
        assertThat(Documents.each(request.at("/contents/1/parts"), "thoughtSignature"))
                .containsExactly("skip_thought_signature_validator", "");
    }

    @Test
    void theRequestHasItsKeyAndTheSchemaAsJsonSchema() {
        var provider = new FakeProvider("gemini", HELLO);
        assertThat(provider.ask(new GenerationOptions(
                                BigDecimal.ONE, 100, GenerationOptions.Effort.LOW, null, null, 40))
                        .text())
                .isEqualTo("Hello.");
        FakeServer.Received sent = provider.received().getFirst();
        assertThat(List.of(sent.target(), sent.headers().getFirst("x-goog-api-key")))
                .containsExactly("/v1/models/fake:streamGenerateContent?alt=sse", "the-key");
        assertThat(provider.request().at("/tools/0/functionDeclarations/0").propertyNames())
                .containsExactly("name", "description", "parametersJsonSchema");
        assertThat(provider.request().path("generationConfig"))
                .isEqualTo(json(
                        "{maxOutputTokens: 100, topK: 40, temperature: 1, thinkingConfig: {thinkingLevel: 'LOW'}}"));
    }

    @Test
    void aBadKeyIsFinalThoughItIsA400AndAQuotaPerMinutePasses() {
        assertThatThrownBy(
                        new FakeProvider(
                                        "gemini",
                                        answers(
                                                400,
                                                "{error: {message: 'API key not valid.', status: 'INVALID_ARGUMENT'}}"))
                                ::ask)
                .hasMessageContaining("refused the key");
        var provider = new FakeProvider(
                "gemini",
                answers(429, "{error: {message: 'You exceeded your current quota', details: [{retryDelay: '0.1s'}]}}"),
                events("{candidates: [{content: {parts: [{text: 'Cut'}]}}]}"),
                HELLO);
        assertThat(provider.ask().text()).isEqualTo("Hello.");
    }

    @Test
    void aMalformedCallIsToldToTheModelAndABlockedPromptIsARefusal() {
        assertThat(new FakeProvider(
                                "gemini",
                                events(
                                        "{candidates: [{finishReason: 'MALFORMED_FUNCTION_CALL', finishMessage: 'print(add)'}]}"))
                        .ask()
                        .complaint())
                .contains("print(add)");
        assertThat(new FakeProvider("gemini", events("{promptFeedback: {blockReason: 'OTHER'}}"))
                        .ask()
                        .stop())
                .isEqualTo(Reply.Stop.REFUSAL);
    }
}
