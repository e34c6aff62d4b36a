package dev.sluice.script;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BuiltInsTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$");
    private static final JsonNode LISTED = Json.MAPPER.readTree(Code.class.getResourceAsStream("built-ins.json"));

    private static JsonNode resolve(String expression) {
        return App.bean(Scripts.class).resolve(Json.of("{{ " + expression + " }}"), _ -> null);
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::stringValue).toList();
    }

    @Test
    void theEditorAndTheManualHaveAllThatIsThere() throws IOException {
        assertThat(LISTED.propertyNames())
                .containsExactlyInAnyOrderElementsOf(
                        texts(resolve("Object.getOwnPropertyNames(globalThis).filter(name => name !== 'arguments')")));
        String manual = Files.readString(Path.of("docs/bindings.md"));
        LISTED.forEachEntry((name, about) -> {
            assertThat(manual).containsPattern("`(new )?" + Pattern.quote(name) + "\\b");
            if (!about.has("members")) return;
            String depth = name.equals("Temporal")
                    ? ".flatMap(key => [key, ...own(Temporal[key]).map(inner => key + '.' + inner)])"
                    : "";
            assertThat(texts(about.get("members")))
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(texts(resolve(
                            "(own => own(%s)%s)(it => Object.getOwnPropertyNames(it).filter(key => !['length', 'name', 'prototype'].includes(key)))"
                                    .formatted(name, depth))));
            if (name.matches("Temporal|Intl"))
                texts(about.get("members"))
                        .forEach(member -> assertThat(manual).contains(member.replaceFirst(".*\\.", "")));
        });
    }

    @Test
    void theManualsExamplesGiveWhatItSays() throws IOException {
        assertThat(EXAMPLE.matcher(Files.readString(Path.of("docs/bindings.md")))
                        .results())
                .hasSizeGreaterThan(15)
                .allSatisfy(row -> assertThat(Json.text(resolve(row.group(1))))
                        .as(row.group(1))
                        .isEqualTo(Json.text(Json.parse(row.group(2)))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            $hash('sha3', 'a')                      | There is no algorithm "sha3"
            $hash('md5', {a: 1})                    | write JSON.stringify(value)
            $hash('md5', null)                      | This takes text or bytes
            $hash('md5', 'a', 'binary')             | The output is hex, base64 or base64url
            btoa('€')                               | new TextEncoder().encode(text).toBase64()
            atob('a')                               | atob takes Base64
            new URL('nowhere')                      | Invalid
            $xml('<a>')                             | This is not XML at line 1
            $hmac('md5', 'A' + 'B', 'a')            | Write the secret's name in quotes
            ['a'].map($hmac)                        | Write the secret's name in quotes
            $hmac('md5', 'KEY', 'a')                | only in a run's nodes
            URL.prototype.left = 1                  | TypeError
            Object.getPrototypeOf(new URLSearchParams().keys()).next = 1 | TypeError
            Temporal.Now.instant = 1                | TypeError
            """)
    void failsWithItsCause(String expression, String cause) {
        assertThatThrownBy(() -> resolve(expression)).hasMessageContaining(cause);
    }

    @Test
    void whatDiffersEachTimeIsTheSameInAReplay() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'SmVmZQ=='}").ok();
        TestFlow flow = App.flow("""
                {variables: [{name: 'out', type: 'json'}, {name: 'code', type: 'json'}], nodes: [
                 {id: 's', type: 'setVariable', variable: 'out', value: ['{{ $uuid() }}', '{{ $uuid() }}', '{{ Temporal.Now.instant() }}',
                   "{{ $hmac('sha256', '%s', 'what do ya want for nothing?', 'hex', 'base64') }}"]},
                 {id: 'c', type: 'runCode', into: 'code', code: "return [new URL('b', 'https://a.example/'), $hmac('SHA-1', '%1$s', 'å', 'base64')]"}]}""", secret);
        JsonNode run = flow.run();

        // The second test case of RFC 4231.
        assertThat(run.at("/result/out/3").stringValue())
                .as(run::toString)
                .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
        assertThat(texts(run.at("/result/code")))
                .containsExactly(
                        "https://a.example/b",
                        Base64.getEncoder()
                                .encodeToString(new HmacUtils(HmacAlgorithms.HMAC_SHA_1, "SmVmZQ==").hmac("å")));
        assertThat(UUID.fromString(run.at("/result/out/0").stringValue()))
                .isNotEqualTo(UUID.fromString(run.at("/result/out/1").stringValue()));
        assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
        assertThat(Documents.each(ADMIN.items("secrets/" + secret + "/uses"), "name"))
                .containsExactly(flow.name());
    }

    @Test
    void aFlowSignsOnlyWithASecretThatItsAuthorMayUse() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'not for builders'}").ok();
        Client builder = App.user("builder");
        var flow = new TestFlow(unique("flow"));
        for (String action : List.of(
                "{variables: [{name: 'v', type: 'string', default: \"{{ $hmac('md5', '%s', 'a') }}\"}]}",
                "{nodes: [{id: 'l', type: 'log', message: \"{{ $hmac('md5', '%s', 'a') }}\"}]}",
                "{nodes: [{id: 'c', type: 'runCode', code: \"return $hmac('md5', '%s', 'a')\"}]}"))
            assertThat(builder.apply("flows", flow.document(json(action, secret)))
                            .text())
                    .contains("No admin has shared a secret called " + secret);

        builder.apply(
                        "flows",
                        flow.document(json(
                                "{nodes: [{id: 'l', type: 'log', message: \"{{ globalThis['$hmac']('md5', '%s', 'a') }}\"}]}",
                                secret)))
                .ok();
        assertThat(flow.error()).contains("Only a secret that this flow names in $hmac can sign");
    }
}
