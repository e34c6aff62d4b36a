package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.DataGate;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.value.Json;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

public class SentFilesTest {
    /** A chat whose agent hands over the first file that it lists. An earlier node has made a workbook, and read it. */
    public static TestChat handingOver(FakeModel model) {
        return TestChat.of(
                model, "{}", "{tools: [{type: 'files', dataSource: 's', operations: ['list', 'send']}]}", """
                {runBy: ['staff'], variables: [{name: 'rows', type: 'json'}], dataSources: [{name: 's', class: '%s'}],
                 nodes: [{id: 'c', type: 'createFile', dataSource: 's', name: 'sales.xlsx', rows: [{n: 1}]}, {id: 'r', type: 'readFile', dataSource: 's', as: 'rows', into: 'rows'}]}""".formatted(
                                App.objectClass("{file: true}")));
    }

    public static FakeModel model() {
        return FakeModel.that(
                calls("list_files_s"),
                FakeTurn.given(results -> calls(
                        "send_file_s",
                        "{id: %s}".formatted(Json.parse(results.getLast()).at("/files/0/id")))),
                says("Here it is."),
                says("You are welcome."));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyThePersonCanDownloadItAndOnlyWhileTheConversationLasts(boolean incognito) {
        FakeModel model = model();
        Client ada = App.user("staff");
        TestChat.Conversation talk = handingOver(model).begin(ada, "{incognito: %s}".formatted(incognito));
        JsonNode file = talk.send("The sales, please").ok().at("/messages/0/attachments/0");
        assertThat(file.path("name").stringValue()).isEqualTo("sales.xlsx");
        assertThat(talk.said()).containsExactly("user: The sales, please", "assistant: ", "assistant: Here it is.");

        App.bean(DataGate.class).sweepFiles(Instant.now());
        String path = talk.path() + "/attachments/" + file.path("id").stringValue();
        assertThat(ada.get(path).response().body())
                .hasSize(file.path("size").intValue())
                .startsWith('P', 'K');
        App.user("staff").get(path).is(404);

        talk.send("Thanks").ok();
        assertThat(model.requests()
                        .getLast()
                        .path("messages")
                        .valueStream()
                        .filter(message -> message.path("role").stringValue().equals("assistant")))
                .allMatch(message -> message.has("tool_calls")
                        || message.path("content").stringValue().equals("Here it is."));
        ada.send("DELETE", talk.path(), null).ok();
        ada.get(path).is(404);
    }

    @Test
    void aRehearsalHoldsItBackAndAReplayAgrees() {
        TestChat chat = handingOver(model());
        TestChat.Conversation talk = chat.begin(ADMIN);
        FinishedRun run = FinishedRun.of(ADMIN.get("runs/"
                        + talk.send("The sales, please").ok().path("run").stringValue())
                .ok());
        assertThat(run.replay("1")).isEqualTo(json("{same: true, difference: null}"));

        FinishedRun fork = FinishedRun.of(
                ADMIN.until("succeeded", run.fork("{iteration: 2}").ok()));
        assertThat(fork.preview().at("/calls/0/kind").stringValue()).isEqualTo("attachment");
        assertThat(talk.said()).hasSize(3);
    }

    @Test
    void outsideAChatTheModelIsToldThatThereIsNobody() {
        FakeModel model = model();
        handingOver(model).flow().result("{text: 'Hi'}");
        assertThat(model.results().getLast()).contains("nobody to hand a file to");
    }
}
