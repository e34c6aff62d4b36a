package dev.sluice.cli;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;
import tools.jackson.databind.JsonNode;

class CommandsTest {
    record Ended(int code, String out, String errors) {}

    static Ended sluice(Map<String, String> environment, String input, String... words) {
        var out = new ByteArrayOutputStream();
        var errors = new ByteArrayOutputStream();
        int code = SluiceCommand.run(
                List.of(words), environment, new ByteArrayInputStream(input.getBytes(UTF_8)), out, errors);
        return new Ended(code, out.toString(UTF_8), errors.toString(UTF_8));
    }

    static Ended sluice(String input, String... words) {
        return sluice(Map.of("SLUICE_URL", App.ADDRESS + "/", "SLUICE_KEY", ADMIN.key()), input, words);
    }

    @Test
    void appliesRunsAndExports(@org.junit.jupiter.api.io.TempDir Path folder) throws IOException {
        var flow = new TestFlow(unique("blå"));
        Path file = Files.writeString(
                folder.resolve("bundle.json"),
                Bundle.of("flows", flow.document(json("""
                {params: [{name: 'who', type: 'string'}, {name: 'n', type: 'integer'}], returns: ['who', 'n'],
                 nodes: [{id: 'if', type: 'if', condition: '{{ n < 0 }}', then: [{id: 'no', type: 'throw', code: 'low', message: 'Too low.'}]}, {id: 'nap', type: 'sleep', seconds: '{{ n }}'}]}"""))).toString());
        assertThat(sluice("", "apply", file.toString()))
                .isEqualTo(new Ended(0, "", "create flow %s\nApplied.\n".formatted(flow.name())));

        assertThat(Json.parse(sluice(
                                "{\"who\": \"file\", \"n\": 0}",
                                "run",
                                flow.name(),
                                "main",
                                "who=@007=å",
                                "--params",
                                "-")
                        .out()))
                .isEqualTo(json("{who: '@007=å', n: 0}"));
        assertThat(sluice("", "run", flow.name(), "main", "n:=-1"))
                .matches(ended -> ended.code() == 1
                        && ended.out().isEmpty()
                        && ended.errors().endsWith("failed (low): Too low.\n"));
        assertThat(sluice("", "run", flow.name(), "main", "n=0"))
                .matches(ended -> ended.code() == 1 && ended.errors().startsWith("/params/n: "));
        assertThat(sluice("", "run", flow.name(), "main", "n:=3600"))
                .matches(ended -> ended.code() == 4 && ended.errors().contains("is waiting"));
        ADMIN.get("runs/"
                        + sluice("", "run", flow.name(), "main", "n:=0", "--async")
                                .out()
                                .strip())
                .ok();

        assertThat(sluice("", "export", "-o", file.toString()).code()).isZero();
        assertThat(file).hasBinaryContent(ADMIN.get("export").response().body());
        assertThat(sluice(sluice("", "export", "--flow", flow.name()).out(), "apply", "-")
                        .code())
                .isZero();
    }

    @Test
    void movesAnUnpublishedFlowWithItsAccountAfterADryRun() {
        var flow = new TestFlow(unique("nightly"));
        String account = unique("robot");
        String bundle = Bundle.of(
                        "flows",
                        flow.document(json(
                                "{runBy: ['builder'], triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%s'}]}",
                                account)))
                .toString();
        assertThat(sluice(bundle, "apply", "-", "--draft", "--create-accounts", "--dry-run")
                        .errors())
                .contains("draft flow " + flow.name(), "create account " + account, "doesn't get the role builder")
                .endsWith("Nothing was changed, as this was a dry run.\n");
        ADMIN.get("flows/%s/draft".formatted(flow.name())).is(404);

        assertThat(sluice(bundle, "apply", "-", "--draft", "--create-accounts").errors())
                .contains("create account " + account);
        assertThat(sluice(bundle, "apply", "-", "--draft", "--create-accounts"))
                .matches(ended -> ended.code() == 0 && !ended.errors().contains("create account"));
        assertThat(sluice("", "export"))
                .matches(ended ->
                        !ended.out().contains(account) && ended.errors().contains("With --drafts"));
        assertThat(sluice("", "export", "--drafts"))
                .matches(
                        ended -> ended.out().contains(account) && ended.errors().isEmpty());
    }

    @Test
    void testsAnExportWithNoServer(@org.junit.jupiter.api.io.TempDir Path folder) throws Exception {
        var closing = TicketClosingFlow.ofThree();
        assertThat(sluice("", "run", closing.flow().name(), "main", "--rehearse")
                        .code())
                .isZero();
        assertThat(closing.statuses()).containsOnly("open");
        assertThat(sluice(
                        Map.of(),
                        sluice("", "export", "--flow", closing.flow().name()).out(),
                        "test-flows",
                        "-"))
                .matches(ended -> ended.code() == 2 && ended.errors().contains("has no tests"));
        FinishedRun.of(closing.flow().allRuns().getFirst()).keepAs("closes <all>");
        String export = sluice("", "export", "--flow", closing.flow().name()).out();
        assertThat(sluice(Map.of(), export, "test-flows", "-"))
                .isEqualTo(new Ended(
                        0, "pass  %s: closes <all>\n".formatted(closing.flow().name()), "1 test, 0 failed.\n"));

        JsonNode changed = Json.parse(export);
        JsonEdits.put(changed, "/flows/0/actions/0/nodes/0/task", Json.of("Delete them."));
        Path report = folder.resolve("reports/flows.xml");
        assertThat(sluice(Map.of(), changed.toString(), "test-flows", "-", "--junit", report.toString()))
                .matches(ended -> ended.code() == 1 && ended.out().contains("Delete them."));
        assertThat(XPathFactory.newInstance()
                        .newXPath()
                        .evaluate(
                                "/testsuites[@failures=1]/testsuite/testcase[@name='closes <all>']/failure/@message",
                                new InputSource(report.toString())))
                .isEqualTo("The prompt at the node agent differs.");
        assertThat(closing.model().requests()).hasSize(3);
        assertThat(sluice(changed.toString(), "apply", "-").code()).isEqualTo(1);
        assertThat(sluice(changed.toString(), "apply", "-", "--force").code()).isZero();
    }

    @Test
    void eachKindOfTroubleHasItsExitCode() throws IOException {
        assertThat(sluice("{\"format\": 1, \"flows\": [{\"name\": \"1\"}]}", "apply", "-"))
                .matches(ended -> ended.code() == 1 && ended.errors().startsWith("/flows/0/name: "));
        assertThat(Stream.of(
                                sluice("{", "apply", "-"),
                                sluice("", "apply", "nowhere.json"),
                                sluice("", "run", "flow"),
                                sluice("", "run", "a", "b", "n:={"),
                                sluice(Map.of(), "", "export"))
                        .map(Ended::code))
                .containsOnly(2);
        var stranger = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "text/html", "<p>Sign in</p>"));
        assertThat(Stream.of(
                                Map.of("SLUICE_URL", App.ADDRESS, "SLUICE_KEY", "wrong"),
                                Map.of("SLUICE_URL", stranger.url(), "SLUICE_KEY", "any"))
                        .map(environment -> sluice(environment, "", "export").code()))
                .containsOnly(3);
        assertThat(sluice("", "run", "--help"))
                .matches(ended -> ended.code() == 0
                        && ended.out().contains("name:=JSON")
                        && ended.out().contains("Exit codes"));
    }
}
