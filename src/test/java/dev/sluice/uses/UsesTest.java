package dev.sluice.uses;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestFlow;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsesTest {
    private final String secret = unique("KEY");

    private static List<String> uses(Client by, String path) {
        return by.items(path + "/uses")
                .valueStream()
                .map(use ->
                        use.path("kind").stringValue() + " " + use.path("name").stringValue())
                .toList();
    }

    private TestFlow sending(String settings) {
        return App.flow(
                "{nodes: [{id: 'call', type: 'http', method: 'POST', url: 'https://shop.example/orders', %s}]}",
                settings.formatted(secret));
    }

    @Test
    void aSecretIsUsedByFlowsDraftsEndpointsModelsAndServersAndCanStillBeDeleted() {
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'a value that is long enough'}")
                .ok();
        assertThat(uses(ADMIN, "secrets/" + secret)).isEmpty();
        TestFlow inHeader = sending("headers: {Authorization: {secret: '%s'}}");
        TestFlow inBody = sending("body: {deep: [{secret: '%s'}]}");
        TestFlow drafted = sending("headers: {Note: '%s'}");
        drafted.edit("nodes/0/headers", json("{Key: {secret: '%s'}}", secret));
        String path = unique("in");
        TestFlow hook = App.triggered(
                App.account(),
                "{type: 'http', path: '%s', auth: {type: 'basic', username: 'shop', secret: '%s'}}"
                        .formatted(path, secret),
                "{}");
        FakeModel model = FakeModel.with("{apiKeySecret: '%s'}".formatted(secret), says("Done."));
        TestFlow agent = model.flow("{}", "{}");
        String server = unique("crm");
        ADMIN.post(
                        "mcp-servers",
                        json(
                                "{name: '%s', url: 'https://mcp.example', credentials: {type: 'secret', secret: '%s'}}",
                                server, secret))
                .ok();

        assertThat(uses(ADMIN, "secrets/" + secret))
                .containsExactlyInAnyOrder(
                        "endpoint POST /hooks/" + path,
                        "flow " + hook.name(),
                        "flow " + inHeader.name(),
                        "flow " + inBody.name(),
                        "flow " + agent.name(),
                        "draft " + drafted.name(),
                        "model " + model.name(),
                        "server " + server);
        assertThat(Documents.each(ADMIN.items("secrets/" + secret + "/uses"), "detail"))
                .contains("In the action main, through the model " + model.name());
        assertThat(uses(ADMIN, "models/" + model.name())).containsExactly("flow " + agent.name());

        ADMIN.send("DELETE", "mcp-servers/" + server, null).is(204);
        ADMIN.send("DELETE", "secrets/" + secret, null).is(204);
        ADMIN.get("secrets/" + secret + "/uses").is(404);
    }

    @Test
    void aPersonalSecretNamesOnlyTheFlowsThatItsOwnerMayOpen() {
        Client builder = App.user("builder");
        for (Client owner : List.of(builder, ADMIN))
            owner.send("PUT", "me/secrets/" + secret, "{value: 'mine', hosts: ['shop.example']}")
                    .ok();
        TestFlow flow = sending("headers: {Key: {secret: '%s', personal: true}}");
        sending("headers: {Key: {secret: '%s'}}");

        assertThat(uses(ADMIN, "me/secrets/" + secret)).containsExactly("flow " + flow.name());
        assertThat(uses(builder, "me/secrets/" + secret)).isEmpty();
    }

    @Test
    void anAccountIsUsedByItsTriggersItsKeysAndWhatItOwns() {
        String account = App.account();
        TestFlow nightly = App.triggered(account, "{type: 'schedule', cron: '0 3 1 1 *'}", "{}");
        ADMIN.post("users/" + account + "/keys", "{name: 'Shop'}").is(201);
        Client builder = App.user("builder");
        var owned = new TestFlow(unique("owned"));
        builder.apply("flows", owned.document(json("{}"))).ok();

        assertThat(uses(ADMIN, "users/" + account))
                .contains("flow " + nightly.name())
                .anyMatch(use -> use.startsWith("trigger "))
                .anyMatch(use -> use.startsWith("key Shop sl_…"));
        assertThat(ADMIN.items("users/" + builder.name() + "/uses").get(0))
                .isEqualTo(json(
                        "{kind: 'flow', name: '%1$s', detail: '%2$s is its only owner', link: 'flows/%1$s'}",
                        owned.name(), builder.name()));
    }

    @Test
    void aServerIsUsedByTheFlowsThatNameIt() {
        String server = unique("crm");
        ADMIN.post("mcp-servers", json("{name: '%s', url: 'https://mcp.example'}", server))
                .ok();
        TestFlow flow = App.flow("{}");
        flow.edit("nodes", json("[{id: 'call', type: 'callMcp', name: '%s', tool: 'find'}]", server));

        assertThat(uses(ADMIN, "mcp-servers/" + server)).containsExactly("draft " + flow.name());
        ADMIN.send("DELETE", "mcp-servers/" + server, null).is(204);
    }
}
