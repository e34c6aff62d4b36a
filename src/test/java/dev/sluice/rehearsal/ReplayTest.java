package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ReplayTest {
    private final TicketClosingFlow closing = TicketClosingFlow.ofThree();
    private final FinishedRun run = FinishedRun.of(closing.flow().run());

    @Test
    void itTouchesNothingAndDoesNotMindWhatTheDataIsNow() {
        closing.edit(0, "{status: 'urgent'}");
        closing.flow().edit("nodes/0/label", Json.of("Another label"));
        Stream.of("1", "draft")
                .forEach(version -> assertThat(run.replay(version).path("same").booleanValue())
                        .isTrue());
        assertThat(closing.model().requests()).hasSize(3);
        assertThat(closing.sent()).containsExactly(1, 1);
        assertThat(closing.statuses()).containsExactly("urgent", "closed", "closed", "open");
        ADMIN.post("runs/" + run.id() + "/replay", "{version: 9}").is(404);
        assertThat(ADMIN.post("runs/" + run.id() + "/replay", "{version: 'latest'}")
                        .refused(422))
                .contains("\"draft\" or the number");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nodes/0/task               | 'Delete them.'      | agent | prompt | Delete them.
            nodes/0/tools/0/operations | ['query', 'update'] | agent | prompt | create_tickets
            nodes/1/body/reason        | 'other'             | page  | http   | other
            nodes/1/disabled           | true                | page  | http   | stale
            nodes/2/subject            | 'Done'              | mail  | email  | Done
            returns                    | ['iterations']      | ``    | result | iterations
            """)
    void itNamesTheFirstDifference(String place, String value, String node, String what, String telling) {
        closing.flow().edit(place, json(value));
        JsonNode difference = run.replay("draft").path("difference");
        assertThat(List.of(
                        Json.spliced(difference.path("node")),
                        difference.path("what").stringValue("")))
                .containsExactly(node, what);
        assertThat(difference.toString()).contains(telling);
    }

    @Test
    void aForkKeepsWhatCameBeforeAndGoesOnAsARehearsal() {
        int query =
                ADMIN.events(run.run(), "tool.finished").getFirst().path("seq").intValue();
        FinishedRun fork = FinishedRun.of(run.fork(
                        "{iteration: 2, task: 'Be brief.', system: 'You are terse.', toolResults: [{seq: %d, output: 'Nothing there.'}]}"
                                .formatted(query))
                .ok());
        assertThat(fork.run().path("status").stringValue()).isEqualTo("succeeded");
        assertThat(closing.model().requests()).hasSize(5);
        for (JsonNode request : closing.model().requests().subList(3, 5)) {
            assertThat(Stream.of("system", "user", "tool")
                            .map(role -> FakeModel.said(request, role).getFirst()))
                    .containsExactly("You are terse.", "Be brief.", "Nothing there.");
        }
        // It sees the tickets as its run found them.
        assertThat(each(fork.changes(), "before/status")).containsExactlyInAnyOrder("open", "open", "open", "");
        assertThat(fork.run().at("/usage/inputTokens").intValue()).isEqualTo(200);
        assertThat(each(fork.preview().path("calls"), "kind")).containsExactly("http", "email");
        assertThat(closing.sent()).containsExactly(1, 1);
        assertThat(fork.replay("1").path("same").booleanValue()).isTrue();
        FinishedRun sibling = FinishedRun.of(run.fork("{iteration: 2}").ok());
        assertThat(fork.post("commit").refused(409)).contains(run.id(), "Undo that run first");
        run.post("undo").ok();
        fork.post("commit").ok();
        assertThat(sibling.post("commit").refused(409)).contains(fork.id());
        assertThat(closing.statuses()).containsExactly("closed", "closed", "closed", "open");
    }

    @Test
    void aForkCanAskAnotherModel() {
        FakeModel other = FakeModel.that(says("I would rather not."));
        FinishedRun fork = FinishedRun.of(
                run.fork("{iteration: 2, model: '%s'}".formatted(other.name())).ok());
        assertThat(fork.run().at("/result/lastMessage").stringValue()).isEqualTo("I would rather not.");
        assertThat(other.results()).singleElement().asString().contains("Printer");
        assertThat(fork.changes()).isEmpty();
        assertThat(run.fork("{iteration: 4}").refused(422)).isEqualTo("No agent got to iteration 4 in this run.");
        assertThat(run.fork("{model: 'nope'}").refused(422)).contains("There is no model");
    }
}
