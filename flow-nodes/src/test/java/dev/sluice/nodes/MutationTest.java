package dev.sluice.nodes;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Whatever is wrong with a bundle or a draft, the answer is a problem at its place, and never a fault of the server's. */
class MutationTest {
    private static final int ROUNDS = Integer.getInteger("sluice.mutations", 200);
    private static final List<JsonNode> WRONG =
            json("[null, true, -1, 1.5, 'none', '', '{{', '{{ 1 }}', [], [null], [[]], ['none'], [{}], {}, {type: 'none'}, {type: 1}, {secret: 1}]")
                    .valueStream()
                    .toList();
    private static final String TRIGGERS = """
            {format: 1, classes: [{name: 'Mutated', properties: [{name: 'n', type: 'integer'}], permissions: [{role: 'a', operations: ['read'], where: [{property: 'n', op: 'eq', value: 1}]}]}],
             flows: [{name: 'mutated', actions: [{name: 'main', params: [{name: 'text', type: 'string'}],
               dataSources: [{name: 'history', class: '$Message'}, {name: 's', class: 'Mutated', input: true}],
               triggers: [{type: 'http', path: 'mutated/{text}', auth: {type: 'key'}}, {type: 'mcp'},
                 {type: 'http', path: 'signed', runAs: 'robot', auth: {type: 'hmac', scheme: 'github', secret: 'KEY'}},
                 {type: 'http', path: 'token', runAs: 'robot', auth: {type: 'jwt', jwksUrl: 'https://keys.example/'}},
                 {type: 'chat', name: 'mutated', param: 'text', messages: 'history', runAs: 'robot', auth: {type: 'public'}},
                 {type: 'schedule', cron: '0 2 1 1 *', timeZone: 'UTC', runAs: 'robot'},
                 {type: 'dataChange', class: 'Mutated', runAs: 'robot'}]}]}]}""";

    private static Stream<String> places(JsonNode value, String place) {
        Stream<String> keys = value.isArray()
                ? IntStream.range(0, value.size()).mapToObj(String::valueOf)
                : value.propertyNames().stream();
        return keys.map(key -> Json.pointer("", key))
                .flatMap(step -> Stream.concat(Stream.of(place + step), places(value.at(step), place + step)));
    }

    @Test
    void anUnknownKindOfAuthIsAProblemAtItsPlace() {
        assertThat(App.refusal("{triggers: [{type: 'http', path: 'none', auth: {type: 'none'}}]}"))
                .singleElement()
                .asString()
                .startsWith("triggers/0/auth/type: This must be one of");
    }

    @Test
    void noMutationOfAnExampleIsAFault() {
        List<JsonNode> bundles = new ArrayList<>(Collections.nCopies(8, json(TRIGGERS)));
        Example.ofNodesAndTools()
                .forEach(example -> bundles.add(Documents.withOwnNames(
                                example.text(), Json.parse(example.text()).path("bundle"))
                        .path("bundle")));
        var random = new Random(16);
        TestFlow draft = App.flow("{}");
        int revision = draft.draft().path("revision").intValue();
        List<String> faults = new ArrayList<>();

        for (int round = 0; round < ROUNDS; round++) {
            JsonNode bundle = bundles.get(random.nextInt(bundles.size())).deepCopy();
            List<String> places = places(bundle, "").toList();
            String place = places.get(random.nextInt(places.size()));
            JsonNode wrong = WRONG.get(random.nextInt(WRONG.size()));
            JsonEdits.put(bundle, place, wrong.deepCopy());
            String mutation = "%s = %s in %s".formatted(place, wrong, bundle);

            // The unknown key is refused along with all else that the checks find, so nothing is published.
            if (ADMIN.post("apply", bundle.asObject().put("refused", true)).status() >= 500)
                faults.add("apply: " + mutation);
            if (!(bundle.at("/flows/0") instanceof ObjectNode flow)) continue;
            Client.Answer saved = ADMIN.send(
                    "PUT",
                    "flows/" + draft.name() + "/draft",
                    Json.object().put("revision", revision).set("flow", flow.put("name", draft.name())));
            if (saved.status() == 200) revision++;
            if (saved.status() >= 500) faults.add("draft: " + mutation);
            else if (Stream.of("flows/%s/export", "flows/%s/diff", "automations?flow=%s")
                    .anyMatch(path -> ADMIN.get(path.formatted(draft.name())).status() >= 500))
                faults.add("reading: " + mutation);
        }
        ADMIN.send("DELETE", "flows/" + draft.name(), null).ok();
        assertThat(faults).isEmpty();
    }

    @Test
    void noMutationOfATestInABundleIsAFault() {
        TestFlow flow = TicketClosingFlow.ofThree().flow();
        FinishedRun.of(flow.run()).keepAs("closes");
        JsonNode exported =
                ADMIN.get("flows/" + flow.name() + "/export").ok().asObject().retain("format", "flows");
        List<String> places = places(exported.at("/flows/0/tests"), "/flows/0/tests")
                .filter(place -> !place.matches(".*/(request|result|answer)/.*/.*"))
                .toList();
        var random = new Random(16);
        List<String> faults = new ArrayList<>();

        for (int round = 0; round < ROUNDS / 4; round++) {
            JsonNode bundle = exported.deepCopy();
            String place = places.get(random.nextInt(places.size()));
            JsonNode wrong = WRONG.get(random.nextInt(WRONG.size()));
            JsonEdits.put(bundle, place, wrong.deepCopy());
            JsonEdits.put(bundle, "/flows/0/label", Json.of("Round " + round));
            if (ADMIN.post("apply", bundle).status() >= 500) faults.add("%s = %s".formatted(place, wrong));
        }
        ADMIN.send("DELETE", "flows/" + flow.name(), null).ok();
        assertThat(faults).isEmpty();
    }
}
