package dev.sluice.model;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.FakeTurn;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ReasoningInTextTest {
    private static FakeTurn inPieces(String text, Random random, String finish) {
        List<JsonNode> pieces = new ArrayList<>();
        for (int from = 0, to; from < text.length(); from = to) {
            to = Math.min(text.length(), from + 1 + random.nextInt(9));
            pieces.add(Json.object().put("content", text.substring(from, to)));
        }
        return FakeTurn.streams(finish, pieces);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '~', textBlock = """
            <think>\\nSECRET\\n</think>\\n\\nIt costs 40.          ¦ It costs 40.
            \\n<think>SECRET `odd <b> </think>{"a": [1]}         ¦ {"a": [1]}
            SECRET says "no"\\n</think>\\n\\nIt costs 40.         ¦ It costs 40.
            SECRET</think>It ends with </think> here.           ¦ It ends with </think> here.
            [THINK]SECRET[/THINK]Yes [1].                       ¦ Yes [1].
            <|channel>thought\\nSECRET<channel|>Yes.             ¦ Yes.
            Well. <think>SECRET</think>Yes.                     ¦ Well. Yes.
            <think>SECRET, never closed                         ¦ ~~
            Write `<think>` and then `</think>`.                ¦ Write `<think>` and then `</think>`.
            The <think> tag opens it.                           ¦ The <think> tag opens it.
            {"log": "a <think>b</think> c"}                     ¦ {"log": "a <think>b</think> c"}
            ```\\n<think>b</think>\\n```                        ¦ ```\\n<think>b</think>\\n```
            SECRET with one ` in it.</think>Yes.                ¦ Yes.
            1 < 2, and so <thi                                  ¦ 1 < 2, and so <thi
            """)
    void reasoningIsNeverShownHoweverTheTextIsSplit(String sent, String answer) {
        var random = new Random(20);
        var provider = new FakeProvider("openai-chat", (FakeTurn) (request, exchange) ->
                inPieces(sent.translateEscapes(), random, "stop").answer(request, exchange));
        for (int i = 0; i < 8; i++) {
            provider.everShown.setLength(0);
            assertThat(provider.ask().text()).isEqualTo(answer.translateEscapes());
            assertThat(provider.everShown).hasToString(answer.translateEscapes());
        }
    }

    @Test
    void onceAModelIsKnownToAnswerAtOnceItsTextIsNotHeldBack() {
        FakeTurn broken = FakeTurn.streams(null, List.of(json("{content: 'Half'}")));
        var provider = new FakeProvider("openai-chat", broken, says("One."), broken, says("Two."));
        provider.ask();
        provider.ask();
        assertThat(provider.everShown).hasToString("One.HalfTwo.");
    }

    @Test
    void andItsAnswersMayNameTheClosingTag() {
        var provider = new FakeProvider(
                "openai-chat", says("One."), says("Don't pay. It ends with </think> there."), says("Hm.</think>Two."));
        provider.ask();
        assertThat(List.of(provider.ask().text(), provider.ask().text()))
                .containsExactly("Don't pay. It ends with </think> there.", "Two.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SECRET </think>Two.",
                "SECRET </think>\n\nTwo.",
                "SECRET </think> Two.",
                "SECRET. </think> two.",
                "SECRET \"no\"</think>Two."
            })
    void butReasoningThatEndsInASpaceOrAQuoteIsStillTakenOut(String text) {
        var provider = new FakeProvider("openai-chat", says("One."), inPieces(text, new Random(1), "stop"));
        provider.ask();
        assertThat(provider.ask().text()).isEqualToIgnoringCase("Two.");
    }

    @Test
    void aModelThatBeginsInReasoningIsKnownForItThroughCallsWithoutText() {
        var provider = new FakeProvider(
                "openai-chat",
                says("Hm.</think>One."),
                FakeTurn.calls("add"),
                says("SECRET about <think> tags </think>Two."));
        for (int i = 0; i < 3; i++) provider.ask();
        assertThat(provider.everShown).hasToString("One.Two.");
    }

    @Test
    void reasoningThatIsCutBeforeItsClosingTagIsNoAnswer() {
        var provider = new FakeProvider(
                "openai-chat", says("Hm.</think>Yes."), inPieces("SECRET and so", new Random(1), "length"));
        provider.ask();
        assertThat(provider.ask().text()).isEmpty();
        assertThat(provider.everShown).hasToString("Yes.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{reasoning: 'Add them.'}",
                "{reasoning_content: 'Add them.'}",
                "{content: '<think>Add them.</think>'}"
            })
    void reasoningGoesBackBetweenToolCallsAsItCame(String piece) {
        var provider = new FakeProvider(
                "openai-chat", FakeTurn.streams("tool_calls", List.of(json(piece), FakeTurn.call(0, "add", "{}"))));
        Reply reply = provider.ask();
        assertThat(reply.text()).isEmpty();
        assertThat(provider.requestAfter(reply)
                        .at("/messages/2")
                        .asObject()
                        .without(List.of("role", "tool_calls"))
                        .removeNulls())
                .isEqualTo(json(piece));
    }

    @Test
    void butNotToAServerThatRefusesIt() {
        var provider = new FakeProvider(
                "openai-chat",
                FakeTurn.reading(request -> request.findValue("reasoning") != null
                        ? fails(400, "'messages.2' : property 'reasoning' is unsupported")
                        : FakeTurn.streams(
                                "tool_calls", List.of(json("{reasoning: 'Hm'}"), FakeTurn.call(0, "add", "{}")))));
        assertThat(provider.requestAfter(provider.ask()).at("/messages/2").has("reasoning"))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<tool_call>\n{\"name\": \"add\", \"arguments\": {\"n\": 1}}\n</tool_call>",
                "I will add it.\n<tool_call><function=add><parameter=n>1</parameter></function>",
                "<think>Hm.</think>[TOOL_CALLS]add[ARGS]{\"n\": 1}",
                "<｜DSML｜tool_calls><｜DSML｜invoke name=\"add\">",
                "{\"name\": \"add\", \"parameters\": {\"n\": 1}}",
                "```json\n[{\"type\": \"function\", \"function\": {\"name\": \"add\", \"arguments\": \"{}\"}}]\n```",
                "Let me look.\n{\"name\": \"add\", \"arguments\": {}}",
                "Let me look.\n```json\n{\"name\": \"add\",\n\"arguments\": {}}\n```",
                "```\n<tool_call>{\"name\": \"add\"}</tool_call>\n```",
                "<think>I will.\n<tool_call>{\"name\": \"add\"}</tool_call>",
                "[add(n=1)]"
            })
    void aCallThatIsWrittenAsTextFailsAsACall(String text) {
        var provider = new FakeProvider("openai-chat", says(text));
        Reply reply = provider.ask();
        assertThat(reply.calls()).map(ToolCall::name).containsExactly("add");
        assertThat(reply.complaint()).contains("written as text");
        assertThat(List.of(reply.text(), provider.shown.toString())).containsOnly("");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Qwen writes `<tool_call>` before add.",
                "{\"name\": \"add\"}",
                "{\"name\": \"other\", \"arguments\": {}}",
                "add(1) gives 2.",
                "Qwen writes <tool_call> tags, such as to add."
            })
    void talkOfCallsIsAnAnswer(String text) {
        assertThat(new FakeProvider("openai-chat", says(text)).ask().text()).isEqualTo(text);
    }
}
