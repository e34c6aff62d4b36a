package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeModel.said;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import java.util.Collections;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CompactionTest {
    private static final String PARAM = "{params: [{name: 'p', type: 'string'}]}";
    private static final FakeTurn OVERFLOW = fails(400, "This model's maximum context length is 8192 tokens.");

    private static String agent(FakeModel writer, String more) {
        return "{compaction: {model: '%s' %s}, limits: {maxIterations: 30}, tools: [{type: 'param', param: 'p'}]}"
                .formatted(writer.name(), more);
    }

    private static FakeTurn[] calling(int times, FakeTurn... then) {
        return Stream.concat(Collections.nCopies(times, calls("get_param_p")).stream(), Stream.of(then))
                .toArray(FakeTurn[]::new);
    }

    private static String text(int length) {
        return "{p: '%s'}".formatted("x".repeat(length));
    }

    @Test
    void olderTurnsGiveWayToASummaryAndNoCallLosesItsResult() {
        FakeModel writer = FakeModel.that(says("SUMMARY"));
        FakeModel model = FakeModel.with("{contextWindow: 4000}", FakeTurn.inTurn(calling(25, says("Done."))));
        JsonNode run = model.flow(agent(writer, ""), PARAM).run(ADMIN, text(1_200));
        assertThat(run.at("/result/toolCallCount").intValue()).isEqualTo(25);
        assertThat(model.requests()).allSatisfy(request -> {
            assertThat(String.join("", each(request.path("messages"), "content"))
                            .length())
                    .isLessThan(4 * 4_000);
            assertThat(String.join(" ", each(request.path("messages"), "role")))
                    .matches("system( user){1,2}( assistant tool)*");
            assertThat(said(request, "user").getLast()).isEqualTo("Do the work.");
        });
        JsonNode last = model.requests().getLast();
        assertThat(said(last, "user").getFirst()).endsWith("SUMMARY");
        assertThat(said(last, "tool").getLast()).hasSize(1_202);
        assertThat(said(writer.requests().getFirst(), "system").getFirst())
                .contains("Goal, Actions, Key data, Status, Next steps");
        assertThat(ADMIN.events(run, "context.compacted")).hasSizeBetween(2, 4);
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void aLargeResultIsSummarisedInPiecesThatFit() {
        FakeModel writer = FakeModel.that(says("SUMMARY"));
        FakeModel model = FakeModel.with("{contextWindow: 4000}", calling(1, says("Done.")));
        model.flow(agent(writer, ""), PARAM).result(text(20_000));
        assertThat(model.results().getFirst()).startsWith("[A summary").endsWith("SUMMARY");
        assertThat(writer.requests())
                .hasSize(4)
                .allMatch(request -> request.toString().length() < 8_000);
    }

    @Test
    void anOverflowCompactsAndRetriesOnce() {
        FakeModel writer = FakeModel.that(says("SUMMARY"));
        FakeModel model = FakeModel.that(FakeTurn.inTurn(calling(6, OVERFLOW, says("Done."))));
        model.flow(agent(writer, ""), PARAM).result(text(500));
        assertThat(model.requests().get(7).toString())
                .contains("SUMMARY")
                .hasSizeLessThan(model.requests().get(6).toString().length() / 2);

        FakeModel hopeless = FakeModel.that(FakeTurn.inTurn(calling(6, OVERFLOW)));
        assertThat(hopeless.flow(agent(writer, ""), PARAM).error(ADMIN, text(500)))
                .contains("more than fits its context window");
        assertThat(hopeless.requests()).hasSize(8);

        FakeModel off = FakeModel.that(FakeTurn.inTurn(calling(6, OVERFLOW)));
        off.flow(agent(writer, ", enabled: false"), PARAM).error(ADMIN, text(500));
        assertThat(off.requests()).hasSize(7);
    }

    @Test
    void aFallbackThatOverflowsTooGetsItsOwnRetry() {
        FakeModel writer = FakeModel.that(says("SUMMARY"));
        FakeModel second = FakeModel.that(FakeTurn.inTurn(OVERFLOW, says("Rescued.")));
        FakeModel first = FakeModel.that(FakeTurn.inTurn(calling(20, OVERFLOW)));
        JsonNode run = first.flow(
                        json(agent(writer, ""))
                                .asObject()
                                .set("fallbackModels", json("['%s']", second.name()))
                                .toString(),
                        PARAM)
                .run(ADMIN, text(500));
        assertThat(run.at("/result/lastMessage").stringValue()).isEqualTo("Rescued.");
        assertThat(ADMIN.events(run, "context.compacted")).hasSize(2);
    }

    @Test
    void aChatKeepsItsSummaryForLaterTurnsAndStillShowsEveryMessage() {
        FakeModel writer = FakeModel.that(says("SUMMARY"));
        FakeModel model = FakeModel.with("{contextWindow: 4000}", says("Noted."));
        TestChat.Conversation talk = TestChat.of(
                        model, "{}", "{compaction: {model: '%s'}}".formatted(writer.name()), "{}")
                .begin(ADMIN);
        int turns = 0;
        while (writer.requests().isEmpty() && turns < 20)
            talk.send("Turn %d. %s".formatted(++turns, "x".repeat(1_500))).ok();
        int written = writer.requests().size();
        talk.send("Last.").ok();
        assertThat(writer.requests()).hasSize(written).isNotEmpty();
        assertThat(model.requests().getLast().toString())
                .containsSubsequence("SUMMARY", "Turn %d.".formatted(turns), "Last.")
                .doesNotContain("Turn 1.");
        assertThat(talk.said()).hasSize(2 * turns + 2);
        assertThat(talk.get().toString()).doesNotContain("SUMMARY");
    }
}
