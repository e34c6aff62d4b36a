package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.cli.SluiceCommand;
import dev.sluice.script.Env;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.MailingAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class EnvValuesTest {
    private final String name = unique("VALUE");

    private Client.Answer set(Object value) {
        return ADMIN.send("PUT", "env/" + name, Json.object().set("value", Json.of(value)));
    }

    private static FakeServer shop() {
        return new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));
    }

    private TestFlow returning(String type, String binding) {
        return App.flow(
                "{variables: [{name: 'got', type: '%s'}], nodes: [{id: 'set', type: 'setVariable', variable: 'got', value: '%s'}]}",
                type, binding);
    }

    @Test
    void bindingsAndCodeReadAValueWithItsTypeAndNoExportHasIt() {
        set(4711).ok();
        TestFlow flow = App.flow("""
                {variables: [{name: 'path', type: 'integer', default: '{{ $env.%1$s }}'}, {name: 'sum', type: 'integer'}, {name: 'code', type: 'integer'}],
                 nodes: [{id: 'sum', type: 'setVariable', variable: 'sum', value: '{{ ($env.%1$s ?? 0) + 1 }}'},
                         {id: 'code', type: 'runCode', code: 'return $env["%1$s"] * 2;', into: 'code'}]}""", name);
        assertThat(flow.result()).isEqualTo(json("{path: 4711, sum: 4712, code: 9422}"));
        assertThat(ADMIN.get("flows/" + flow.name() + "/export").text()).doesNotContain("4711");
        assertThat(ADMIN.items("audit?action=env&search=" + name)
                        .path(0)
                        .path("detail")
                        .stringValue())
                .isEqualTo("4711");
    }

    @Test
    void aValueThatIsMissingOrUnnamedOrOfTheWrongTypeStopsPublishing() {
        String reading =
                "{variables: [{name: 'got', type: 'boolean'}], nodes: [{id: 'set', type: 'setVariable', variable: 'got', value: '{{ %s }}'}]}";
        assertThat(App.refusal(reading, "$env." + name)).containsExactly("nodes/0/value: " + Env.whyMissing(name));
        assertThat(App.refusal(reading, "Object.keys($env).length > 0"))
                .singleElement()
                .asString()
                .contains("Name the value");
        set(List.of("a")).ok();
        assertThat(App.refusal(reading, "$env." + name))
                .singleElement()
                .asString()
                .contains("a list");
    }

    @Test
    void aDraftThatReadsAMissingValueFailsAndGetsNoEmptyText() {
        TestFlow flow = returning("string", "fixed");
        for (String binding : List.of("a{{ $env.%s }}b", "{{ 'a' + $env.%s }}")) {
            flow.edit("nodes/0/value", Json.of(binding.formatted(name)));
            assertThat(ADMIN.post(flow.runs() + "?version=draft", "{}").text()).contains(Env.whyMissing(name));
        }
    }

    @Test
    void aValueInUseIsNeitherDeletedNorMadeUnfit() {
        set(true).ok();
        TestFlow flow = returning("boolean", "{{ $env.%s }}".formatted(name));
        assertThat(each(ADMIN.items("env/" + name + "/uses"), "name")).containsExactly(flow.name());
        assertThat(ADMIN.send("DELETE", "env/" + name, null).refused(409)).contains("the flow " + flow.name());
        assertThat(set(List.of(1)).refused(422)).contains("The flow %s can't use this value".formatted(flow.name()));
        ADMIN.send("DELETE", "flows/" + flow.name(), null).is(204);
        ADMIN.send("DELETE", "env/" + name, null).is(204);
        ADMIN.get("env/" + name).is(404);
    }

    @Test
    void buildersReadValuesAndOnlyAdminsSetThem() {
        set("x").ok();
        Client builder = App.user("builder");
        assertThat(builder.get("env/" + name).ok().path("value").stringValue()).isEqualTo("x");
        builder.send("PUT", "env/" + name, "{value: 'y'}").is(403);
        builder.send("DELETE", "env/" + name, null).is(403);
        App.user().get("env").is(403);
        assertThat(set("x".repeat(4_001)).refused(422)).contains("4,000");
        ADMIN.send("PUT", "env/" + name, "{value: null}").is(422);
    }

    @Test
    void aRunThatIsResumedKeepsTheValuesThatItStartedWith() {
        set("before").ok();
        TestFlow flow = App.flow("""
                {variables: [{name: 'got', type: 'string'}],
                 nodes: [{id: 'nap', type: 'sleep', seconds: 3600}, {id: 'set', type: 'setVariable', variable: 'got', value: '{{ $env.%s }}'}]}""", name);
        JsonNode run = ADMIN.until("waiting", flow.start());
        set("after").ok();
        Clocks.skip(Duration.ofHours(2), run);
        assertThat(ADMIN.until("succeeded", run).at("/result/got").stringValue())
                .isEqualTo("before");
    }

    @Test
    void aKeptTestPassesWithOtherValuesAndWithNoServer(@TempDir Path folder) throws IOException {
        set(shop().url()).ok();
        TestFlow flow = App.flow("""
                {variables: [{name: 'got', type: 'string'}],
                 nodes: [{id: 'get', type: 'http', url: '{{ $env.%1$s }}/orders'}, {id: 'code', type: 'runCode', code: 'return $env.%1$s;', into: 'got'}]}""", name);
        FinishedRun run = FinishedRun.of(flow.run());
        run.keepAs("orders");
        FakeServer production = shop();
        set(production.url()).ok();
        assertThat(run.replay("1").path("same").booleanValue()).isTrue();
        Path bundle = Files.writeString(
                folder.resolve("bundle.json"),
                ADMIN.get("flows/" + flow.name() + "/export").text());
        assertThat(Files.readString(bundle)).contains("recording");
        var printed = new ByteArrayOutputStream();
        var out = new PrintStream(printed, true, UTF_8);
        SluiceCommand.run(List.of("test-flows", bundle.toString()), Map.of(), InputStream.nullInputStream(), out, out);
        assertThat(printed.toString(UTF_8)).endsWith("1 test, 0 failed.\n");
        assertThat(production.received()).isEmpty();
    }

    @Test
    void aModelFollowsItsAddressAndNameAndItsKeyKeepsToItsHosts() {
        FakeServer provider = FakeModel.serving(FakeTurn.says("Hello."));
        String key = unique("KEY");
        ADMIN.send("PUT", "secrets/" + key, json("{value: 'the-key-of-the-model', hosts: ['%s']}", FakeServer.HOST))
                .ok();
        var model = new FakeModel(unique("model"), provider);
        JsonNode written = json(
                "{name: '%s', provider: 'openai-chat', apiKeySecret: '%s', model: '{{ $env.%3$s.model }}', baseUrl: '{{ $env.%3$s.url }}/v1'}",
                model.name(), key, name);
        assertThat(ADMIN.apply("models", written).refused(422)).contains(Env.whyMissing(name));
        set(Map.of("url", provider.url(), "model", "small")).ok();
        ADMIN.apply("models", written).ok();
        assertThat(ADMIN.post("models/test", written).ok().path("text").stringValue())
                .isEqualTo("Hello.");
        TestFlow flow = model.flow("{}", "{}");
        set(Map.of("url", provider.url(), "model", "large")).ok();
        flow.result();
        assertThat(each(Json.of(model.requests()), "model")).containsExactly("small", "large");
        assertThat(ADMIN.get("flows/" + flow.name() + "/export").text())
                .contains("$env." + name)
                .doesNotContain(provider.url());
        assertThat(each(ADMIN.items("env/" + name + "/uses"), "name")).containsExactly(flow.name(), model.name());
        assertThat(set(Map.of("url", "nowhere", "model", "large")).refused(422)).contains("The model " + model.name());
        set(Map.of("url", provider.url().replace("127.0.0.1", "localhost"), "model", "large"))
                .ok();
        assertThat(flow.error()).contains("may not be sent to localhost");
    }

    @Test
    void aSecretWithoutHostsMayGoToAValuesHostButNotToOneThatARunChooses() {
        FakeServer shop = shop();
        set(shop.url()).ok();
        String key = unique("KEY");
        ADMIN.send("PUT", "secrets/" + key, "{value: 'the-key-of-the-shop'}").ok();
        String sending =
                "{params: [{name: 'more', type: 'string'}], nodes: [{id: 'get', type: 'http', url: '{{ $env.%s }}%s', headers: {Key: {secret: '%s'}}}]}";
        App.flow(sending, name, "/orders/{{ more }}", key).result("{more: '7'}");
        assertThat(shop.received().getFirst().target()).endsWith("/orders/7");
        for (String rest : List.of("{{ more }}", "://{{ more }}/orders", "//api.{{ more }}"))
            assertThat(App.refusal(sending, name, rest, key))
                    .singleElement()
                    .asString()
                    .contains("a binding chooses the host");
    }

    @Test
    void anMcpServersAddressCanBeAValueButNoOtherBinding() {
        set(new FakeServer(new FakeMcp()).url()).ok();
        String calling = """
                {params: [{name: 'where', type: 'string'}], variables: [{name: 'got', type: 'json'}],
                 nodes: [{id: 'call', type: 'callMcp', name: 'shop', url: '{{ %s }}', tool: 'find_order', params: {number: 7}, into: 'got'}]}""";
        assertThat(App.flow(calling, "$env." + name).result().path("got").stringValue())
                .isEqualTo("Order 7 is shipped.");
        assertThat(App.refusal(calling, "where"))
                .singleElement()
                .asString()
                .contains("The only bindings that work here");
    }

    @Test
    void anHttpToolsAddressCanBeginWithAValue() {
        HttpTool tool = Shapes.read(
                HttpTool.class, json("{name: 'find', description: 'Finds one.', url: '{{ $env.SHOP }}/orders/{id}'}"));
        assertThat(tool.action().findValue("url").stringValue()).isEqualTo("{{ $env.SHOP }}/orders/{{ id }}");
        assertThat(each(tool.action().path("params"), "name")).containsExactly("id");
    }

    @Test
    void aSchedulesParamsFollowAChangedValue() {
        set("before").ok();
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'schedule', cron: '0 3 * * *', params: {given: '{{ $env.%s }}'}}".formatted(name),
                "{params: [{name: 'given', type: 'string'}], variables: [{name: 'got', type: 'string', default: '{{ given }}'}]}");
        set("after").ok();
        Clocks.tick(flow);
        assertThat(ADMIN.until("succeeded", flow.untilRuns("succeeded").getFirst())
                        .at("/result/got")
                        .stringValue())
                .isEqualTo("after");
    }

    @Test
    void anAgentThatHasReadOutsideTextMayMailToAValue() {
        var agent = new MailingAgent();
        set(agent.boss).ok();
        FakeModel model = agent.model(MailingAgent.READ, MailingAgent.mail(agent.boss), MailingAgent.mail(agent.thief));
        JsonNode run = agent.run(agent.flow(model, "{system: 'Report to {{ $env.%s }}.'}".formatted(name), "{}"), "{}");
        assertThat(agent.mailed()).containsExactly("BOSS");
        assertThat(agent.stopped(run)).hasSize(1);
    }

    @Test
    void aCopyOfAnAgentReadsTheValuesToo() {
        set("Oslo").ok();
        FakeModel model = FakeModel.byTask((task, results) -> task.equals("Look.") || !results.isEmpty()
                ? FakeTurn.says("Done.")
                : FakeTurn.calls("delegate_to", "{agent: 'self', tasks: ['Look.']}"));
        model.flow(
                        "{system: 'You work in {{ $env.%s }}.', tools: [{type: 'delegate', agents: ['self']}]}"
                                .formatted(name),
                        "{}")
                .result();
        assertThat(model.requestFor("Look.").toString()).contains("You work in Oslo.");
    }
}
