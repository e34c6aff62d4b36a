package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TicketClosingFlow;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class EvaluationTest {
    private final TicketClosingFlow closing = TicketClosingFlow.ofThree();
    private final String evaluations = "flows/" + closing.flow().name() + "/evaluations";

    private JsonNode done(JsonNode started) {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(50))
                .until(
                        () -> ADMIN.get(evaluations + "/" + started.path("id").stringValue())
                                .ok(),
                        now -> now.path("status").stringValue().equals("done"));
    }

    @Test
    void eachCaseIsRehearsedInEachVariantAndJudged() {
        FakeModel lazy = FakeModel.that(says("Nothing to do."));
        JsonNode scores = done(ADMIN.post(evaluations, json("""
                {action: 'main', variants: [{version: 1}, {model: '%s'}], cases: [
                  {name: 'closes', params: {reason: 'old'}, expect: {terminationReason: 'completed', toolsCalled: ['persist_tickets'], answerContains: ['CLOSED'],
                    changes: [{class: '%2$s', op: 'update', values: {status: 'closed'}, count: 3}, {class: '%2$s', op: 'create'}], check: '{{ changes.length === 4 }}'}},
                  {name: 'keeps off', expect: {toolsNotCalled: ['update_tickets'], changes: []}},
                  {name: 'succeeds'}]}""", lazy.name(), closing.tickets()))
                .is(201));
        assertThat(each(scores.path("attempts"), "verdict/passed"))
                .containsExactly("true", "false", "false", "true", "true", "true");
        assertThat(scores.at("/attempts/1/verdict/failures")).hasSize(5);
        assertThat(scores.at("/attempts/2/verdict/failures").toString())
                .contains("It called update_tickets.", "It would also update");
        assertThat(each(scores.path("variants"), "usage/cost")).containsExactly("0.018", "0");
        assertThat(each(scores.path("variants"), "title")).containsExactly("v1", "draft · " + lazy.name());
        assertThat(closing.statuses()).containsExactly("open", "open", "open");
        assertThat(closing.sent()).containsExactly(0, 0);
        // What it gives back can be sent again.
        done(ADMIN.post(evaluations, scores.path("evaluation")).is(201));
    }

    @Test
    void aMisspeltToolThatMustNotBeCalledFailsItsCase() {
        FakeModel lazy = FakeModel.that(says("No."));
        JsonNode scores = done(ADMIN.post(evaluations, json("""
            {action: 'main', variants: [{model: '%s'}], cases: [
              {name: 'right', expect: {toolsNotCalled: ['update_tickets']}}, {name: 'misspelt', expect: {toolsNotCalled: ['update_ticket']}}]}""", lazy.name())).is(201));

        assertThat(each(scores.path("attempts"), "verdict/passed")).containsExactly("true", "false");
        assertThat(scores.at("/attempts/1/verdict/failures/0").stringValue()).contains("Check its spelling");
    }

    @Test
    void itShowsItsProgressAndCanBeStopped() {
        FakeModel slow = FakeModel.that(FakeTurn.inTurn(says("One."), FakeTurn.hangs()));
        String one = evaluations + "/"
                + ADMIN.post(
                                evaluations,
                                json(
                                        "{action: 'main', atOnce: 1, variants: [{model: '%s'}], cases: [{name: 'a'}, {name: 'b'}, {name: 'c'}]}",
                                        slow.name()))
                        .is(201)
                        .path("id")
                        .stringValue();
        Awaitility.await().until(() -> slow.requests().size() == 2);
        assertThat(ADMIN.get(one).ok().asObject().retain("status", "done", "total"))
                .isEqualTo(json("{status: 'running', done: 1, total: 3}"));
        assertThat(ADMIN.post(one + "/cancel", null).ok().path("status").stringValue())
                .isEqualTo("cancelled");
        closing.flow().untilRuns("succeeded", "cancelled");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cases: []                                                   | /cases
            cases: [{name: 'a', params: {nope: 1}}]                     | /cases/0/params/nope
            cases: [{name: 'a', expect: {changes: [{class: 'Nope'}]}}]  | /cases/0/expect/changes/0
            cases: [{name: 'a', expect: {check: '{{ nope }}'}}]         | /cases/0/expect/check
            cases: [{name: 'a'}], variants: [{model: 'nope'}]           | /variants/0/model
            """)
    void aSlipIsRefusedBeforeAnyModelIsCalled(String rest, String place) {
        assertThat(each(
                        ADMIN.post(evaluations, "{action: 'main', %s}".formatted(rest))
                                .is(422)
                                .path("problems"),
                        "path"))
                .containsExactly(place);
        assertThat(closing.flow().allRuns()).isEmpty();
    }
}
