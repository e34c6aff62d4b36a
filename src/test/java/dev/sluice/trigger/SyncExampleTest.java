package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.FileContent;
import dev.sluice.data.text.PlainText;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.Mailbox;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import jakarta.mail.BodyPart;
import jakarta.mail.Multipart;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SyncExampleTest {
    @Test
    void eachNightItCopiesEveryPageAndMailsAWorkbook() throws Exception {
        var provider = new FakeTokens();
        var name = new AtomicReference<>("=Ada");
        FakeServer crm = provider.guarding((request, exchange) -> FakeServer.send(
                exchange,
                200,
                "application/json",
                (request.target().contains("after=p2")
                                ? json("{results: [{id: 2, name: 'Bo', created: '2026-02-03T10:00:00Z'}]}")
                                : json(
                                        "{results: [{id: 1, name: '%s', email: 'ada@example.com', created: '2026-01-02T10:00:00Z'}], paging: {next: 'p2'}}",
                                        name.get()))
                        .toString()));
        ADMIN.send("PUT", "connections/crm", provider.settings("{}")).ok();
        JsonNode bundle = Json.parse(
                Files.readString(Path.of("examples/sync/bundle.json")).replace("https://crm.example", crm.url()));
        assertThat(ADMIN.post("apply?createAccounts=true", bundle).ok().path("warnings"))
                .isEmpty();

        var flow = new TestFlow("sync");
        Clocks.tick(flow);
        flow.untilRuns("succeeded");
        name.set("Ada Berg");
        Clocks.tick(flow);
        flow.untilRuns("succeeded", "succeeded");
        flow.make("paused").ok();

        assertThat(Documents.each(ADMIN.objects("SyncedContact"), "name")).containsExactly("Ada Berg", "Bo");
        assertThat(provider.requests()).hasSize(1);
        assertThat(Mailbox.at("sync.example")).hasSize(2);
        BodyPart attached = ((Multipart) Mailbox.at("sync.example").getFirst().getContent()).getBodyPart(1);
        assertThat(PlainText.of(new FileContent(
                        attached.getFileName(), "", attached.getInputStream().readAllBytes())))
                .contains(
                        "| crmId | name | email | since |\n| 1 | =Ada | ada@example.com | 2026-01-02 |\n| 2 | Bo | | 2026-02-03 |");
    }
}
