package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.hangs;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.value.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class FallbackTest {
    private static String fallingBackTo(FakeModel... others) {
        return "fallbackModels: "
                + Json.text(Stream.of(others).map(FakeModel::name).toList());
    }

    @ParameterizedTest
    @CsvSource({"429, 3", "503, 2", "401, 1", "hangs, 2", "drops, 1"})
    void howOftenItIsTriedDependsOnTheFault(String fault, int tries) {
        FakeModel first = FakeModel.that(
                switch (fault) {
                    case "hangs" -> hangs();
                    case "drops" -> (_, exchange) -> exchange.close();
                    default -> fails(Integer.parseInt(fault), "No.");
                });
        FakeModel second = FakeModel.that(says("Rescued."));
        String limit = fault.equals("hangs") ? ", limits: {modelTimeoutSeconds: 1.5}" : "";
        JsonNode run = first.flow("{%s%s}".formatted(fallingBackTo(second), limit), "{}")
                .run();
        assertThat(run.at("/result/lastMessage").stringValue()).isEqualTo("Rescued.");
        assertThat(first.requests()).hasSize(tries);
        assertThat(ADMIN.events(run, "warning").getFirst().path("message").stringValue())
                .startsWith(second.name() + " takes over.");
    }

    @Test
    void theHistoryCarriesOverToAnotherProviderWhichThenStays() {
        JsonNode signed = json("{reasoning_details: [{type: 'reasoning.encrypted', data: 'SIGNED'}]}");
        JsonNode call = json(
                "{tool_calls: [{index: 0, id: 'functions.get:0', function: {name: 'get_param_p', arguments: '{}'}}]}");
        FakeModel first = FakeModel.that(FakeTurn.streams("tool_calls", List.of(signed, call)), fails(401, "No."));
        FakeModel second = FakeModel.that(fails(402, "No."));
        Function<String, FakeTurn> anthropic = reply -> (_, exchange) -> FakeServer.send(
                exchange,
                200,
                "application/json",
                json("{type: 'message', usage: {input_tokens: 1, output_tokens: 1}, %s}", reply)
                        .toString());
        FakeModel third = FakeModel.with(
                "{provider: 'anthropic'}",
                FakeTurn.inTurn(
                        anthropic.apply(
                                "content: [{type: 'tool_use', id: 'a', name: 'get_param_p', input: {}}], stop_reason: 'tool_use'"),
                        anthropic.apply("content: [{type: 'text', text: 'Rescued.'}], stop_reason: 'end_turn'")));
        JsonNode run = first.flow(
                        "{%s, tools: [{type: 'param', param: 'p'}]}".formatted(fallingBackTo(second, third)),
                        "{params: [{name: 'p', type: 'string', default: 'VALUE'}]}")
                .run();
        assertThat(run.at("/result/lastMessage").stringValue()).isEqualTo("Rescued.");
        assertThat(first.requests()).hasSize(2).last().asString().contains("SIGNED");
        assertThat(second.requests().getFirst().toString()).contains("VALUE").doesNotContain("SIGNED");
        JsonNode carried = third.requests().getFirst().path("messages");
        assertThat(carried.at("/1/content/0/id").stringValue())
                .matches("\\w{9}")
                .isEqualTo(carried.at("/2/content/0/tool_use_id").stringValue());
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void theLastOnesErrorEndsItAndThereAreAtMostTwo() {
        FakeModel first = FakeModel.that(fails(401, "No."));
        FakeModel second = FakeModel.that(fails(400, "Nor I."));
        assertThat(first.flow("{%s}".formatted(fallingBackTo(second)), "{}").error())
                .contains("model: The model " + second.name(), "Nor I.");
        assertThat(App.refusal("%s", first.action("{%s}".formatted(fallingBackTo(second, second, second)), "{}")))
                .containsExactly("nodes/0/fallbackModels: An agent can have at most 2 fallback models.");
    }
}
