package dev.sluice.run;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jooq.DSLContext;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FindingRunsTest {
    private final String param = Documents.unique("needle") + "x";
    private final FakeModel model =
            FakeModel.with("{price: {input: 10, output: 100}}", calls("get_param_" + param), says("Done."));
    private final TestFlow flow = model.flow(
            "{tools: [{type: 'param', param: '%s'}]}".formatted(param),
            "{runBy: ['finder'], params: [{name: '%s', type: 'string'}]}".formatted(param));

    private static List<String> found(Client by, String query) {
        return Documents.each(by.items("runs?" + query), "id");
    }

    @Test
    void aRunIsFoundByItsIdUserToolOrModel() {
        Client clerk = App.user("finder");
        String theirs = flow.run(clerk, "{}").path("id").stringValue();
        String mine = flow.run().path("id").stringValue();
        assertThat(found(ADMIN, "search=" + param.toUpperCase(Locale.ROOT))).containsExactly(mine, theirs);
        assertThat(found(ADMIN, "period=hour&model=" + model.name())).containsExactly(mine, theirs);
        assertThat(found(ADMIN, "flow=%s&search=%s".formatted(flow.name(), clerk.name())))
                .containsExactly(theirs);
        assertThat(found(ADMIN, "search=" + mine.substring(26))).containsExactly(mine);
        assertThat(found(clerk, "search=" + param)).containsExactly(theirs);
        assertThat(found(ADMIN, "search=%25")).isEmpty();
        assertThat(ADMIN.get("runs?period=year").refused(422)).contains("hour, day, week, month");
    }

    @Test
    void theOverviewCountsOnlyTheRunsThatItsCallerSees() {
        Client clerk = App.user("finder");
        flow.run(clerk, "{}");
        flow.run();
        String overview = "overview?period=week&timeZone=Asia/Kolkata&flow=" + flow.name();
        JsonNode all = ADMIN.get(overview).ok();
        assertThat(Documents.each(all.path("runs"), "of")).containsOnly("succeeded");
        assertThat(Documents.each(all.path("terminationReasons"), "of")).containsOnly("completed");
        assertThat(all.path("slices"))
                .hasSize(7)
                .allMatch(slice -> slice.stringValue().endsWith("T18:30:00Z"));
        assertThat(all.path("usage")
                        .valueStream()
                        .mapToInt(used -> used.path("inputTokens").intValue())
                        .sum())
                .isEqualTo(400);
        assertThat(clerk.get(overview).ok().at("/usage/0").asObject().without("at"))
                .isEqualTo(json(
                        "{flow: '%s', model: '%s', inputTokens: 200, outputTokens: 20, cost: 0.004}",
                        flow.name(), model.name()));
    }

    @Test
    void aRunsValuesAreForItsOwnUserIfTheyEditTheFlow() {
        Client clerk = App.user("finder");
        String values = "runs/%s/values"
                .formatted(flow.run(clerk, "{%s: 'given'}".formatted(param))
                        .path("id")
                        .stringValue());
        ADMIN.apply("flows", flow.draft().path("flow").asObject().set("viewers", json("['finder']")))
                .ok();
        assertThat(clerk.get(values).status()).isEqualTo(403);
        ADMIN.apply("flows", flow.draft().path("flow").asObject().set("editors", json("['finder']")))
                .ok();
        assertThat(clerk.get(values).ok().asObject().retain(param, "lastMessage"))
                .isEqualTo(json("{%s: 'given', lastMessage: 'Done.'}", param));
        assertThat(App.user("finder").get(values).status()).isEqualTo(403);
    }

    @Test
    void aNewFlowOfTheSameNameOpensNoOldValues() {
        Client caller = App.user("finder", "builder");
        String run =
                flow.run(caller, "{%s: 'given'}".formatted(param)).path("id").stringValue();
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
        caller.apply("flows", flow.document(json("{}"))).ok();
        caller.get("runs/%s/values".formatted(run)).is(403);
    }

    private static List<String> inputs(Client by, TestFlow of) {
        return by.items("runs?flow=" + of.name())
                .valueStream()
                .map(run -> run.path("input").stringValue("none"))
                .toList();
    }

    @Test
    void rehearsalsCanBeLeftOutAlsoThoseFromBeforeTheyHadAColumn() throws IOException {
        String real = flow.run().path("id").stringValue();
        String rehearsed =
                ADMIN.post(flow.runs() + "?rehearse=true", "{}").ok().path("id").stringValue();

        assertThat(found(ADMIN, "flow=" + flow.name())).containsExactly(rehearsed, real);
        assertThat(found(ADMIN, "rehearsal=false&flow=" + flow.name())).containsExactly(real);
        assertThat(found(ADMIN, "rehearsal=true&flow=" + flow.name())).containsExactly(rehearsed);
        assertThat(Documents.each(
                        ADMIN.get("overview?rehearsal=false&flow=" + flow.name())
                                .ok()
                                .path("runs"),
                        "flow"))
                .hasSize(1);
        ADMIN.get("runs?rehearsal=maybe").is(422);

        DSLContext sql = App.bean(Database.class).sql();
        sql.execute("update runs set rehearsal = false where id = ?::uuid", rehearsed);
        String migration = Files.readString(Path.of("db/migration/V11__run_inputs_and_budget_notices.sql"));
        int update = migration.indexOf("update runs");
        sql.execute(migration.substring(update, migration.indexOf(';', update)));
        assertThat(found(ADMIN, "rehearsal=false&flow=" + flow.name())).containsExactly(real);
    }

    @Test
    void theListHasTheStartOfTheInputForThoseWhoMayReadItUntilItIsErased() {
        Client clerk = App.user("finder");
        JsonNode run = flow.run(clerk, Json.text(Map.of(param, "Where is\n my order? " + "x".repeat(500))));

        assertThat(inputs(ADMIN, flow))
                .singleElement()
                .asString()
                .startsWith("Where is my order? x")
                .hasSize(120);
        assertThat(inputs(clerk, flow)).containsExactly("none");

        ADMIN.post("runs/%s/erase".formatted(run.path("id").stringValue()), null)
                .is(204);
        assertThat(inputs(ADMIN, flow)).containsExactly("none");
    }

    @Test
    void theInputLacksCredentialsPersonalDataOthersChatsAndWhatIsNotLogged() {
        String people = App.objectClass("{properties: [{name: 'email', type: 'string', gdpr: 'personal'}]}");
        TestFlow form = App.flow(
                "{params: [{name: 'city', type: 'string'}, {name: 'apiKey', type: 'string'}, {name: 'who', type: 'json'}], dataSources: [{name: 'people', class: '%s'}]}",
                people);
        form.run(ADMIN, "{city: 'Oslo', apiKey: 'k', who: {email: 'ada@example.com', password: 'p', seats: [1, 2]}}");
        assertThat(inputs(ADMIN, form)).containsExactly("city: Oslo · seats: 1, 2");

        TestFlow unlogged = App.flow("{logs: false, params: [{name: 'city', type: 'string'}]}");
        TestFlow calling = App.flow(
                "{params: [{name: 'city', type: 'string'}], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}",
                unlogged.name());
        for (TestFlow one : List.of(unlogged, calling)) {
            one.result("{city: 'Oslo'}");
            assertThat(inputs(ADMIN, one)).containsExactly("none");
        }

        TestChat chat = TestChat.of(FakeModel.that(says("Hello.")), "{}", "{}", "{runBy: ['finder']}");
        chat.begin(App.user("finder")).send("Theirs").ok();
        chat.begin(ADMIN).send("Mine").ok();
        chat.begin(ADMIN, "{incognito: true}").send("Unseen").ok();
        assertThat(inputs(ADMIN, chat.flow())).containsExactly("Mine", "none");
    }
}
