package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Plays random and hostile calls against random grants, pinned filters and selections. Every stored text is a marker
 * of its own, which no call contains, so one in a request to the model can only have come from Sluice.
 */
class BoundariesTest {
    private static final int WORLDS = 25;
    private static final int ROWS = 8;
    private static final List<String> TEXTS = List.of("alpha", "bravo", "charlie", "delta");
    private static final List<String> OPERATIONS =
            List.of("search", "query", "aggregate", "create", "update", "remove", "persist");

    private final Random random = new Random(4);
    private final List<String> ids = new ArrayList<>();

    private <T> T oneOf(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    private <T> List<T> someOf(List<T> options) {
        return options.stream().filter(_ -> random.nextInt(3) > 0).toList();
    }

    private static String marker(int row, String property) {
        return "MARK%d%sEND".formatted(row, property.toUpperCase(Locale.ROOT));
    }

    private String property() {
        return random.nextInt(3) > 0
                ? oneOf(TEXTS)
                : oneOf(List.of(
                        "id",
                        "team",
                        "shelf",
                        "createdBy",
                        "parent",
                        "parent.alpha",
                        "parent.parent.bravo",
                        "ALPHA",
                        "*",
                        "",
                        "alpha\" --"));
    }

    private JsonNode value() {
        return oneOf(List.of(
                Json.of("MARK"),
                Json.of("mark" + random.nextInt(ROWS)),
                Json.of("%"),
                Json.of("' or 1=1 --"),
                Json.of("{{ s }}"),
                Json.of(oneOf(ids)),
                Json.of(random.nextInt(3)),
                Json.NULL,
                json("['MARK', 1]"),
                json("{a: 1}")));
    }

    private JsonNode filter(int depth) {
        return Json.of(Stream.generate(() -> depth > 0 && random.nextInt(4) == 0
                        ? Json.object().set("any", filter(depth - 1))
                        : Json.object()
                                .put("property", property())
                                .put("op", oneOf(Op.words()))
                                .set("value", value()))
                .limit(random.nextInt(2))
                .toList());
    }

    private Stream<String> call() {
        String operation = oneOf(OPERATIONS);
        ObjectNode input = Json.object();
        switch (operation) {
            case "search", "query" -> {
                input.set("filter", filter(2));
                if (random.nextInt(3) == 0) input.putArray("sort").addObject().put("property", property());
            }
            case "aggregate" ->
                input.put("function", oneOf(List.of("count", "min", "max", "sum")))
                        .put("property", property())
                        .put("groupBy", random.nextBoolean() ? property() : null);
            case "create" -> someOf(TEXTS).forEach(text -> input.put(text, "made " + random.nextInt(3)));
            case "update" -> input.put("id", oneOf(ids)).set(property(), value());
            case "remove" -> input.put("id", oneOf(ids));
            default -> {}
        }
        return Stream.of(operation + (random.nextInt(20) == 0 ? "_other" : "_s"), input.toString());
    }

    private String makeClass(List<String> operations) {
        String name = Documents.unique("Thing");
        ObjectNode definition = json("""
                {name: '%1$s', properties: [{name: 'team', type: 'integer'}, {name: 'shelf', type: 'integer'}, {name: 'parent', type: 'reference', class: '%1$s'}],
                 permissions: [{role: 'agent', operations: %2$s, where: [{property: 'team', op: 'eq', value: '{{ $user.attributes.team }}'}]}]}""", name, Json.text(operations)).asObject();
        TEXTS.forEach(text -> definition
                .withArrayProperty("properties")
                .addObject()
                .put("name", text)
                .put("type", "string")
                .put("searchable", true)
                .put("unique", random.nextInt(4) == 0)
                .put("required", random.nextInt(6) == 0));
        ADMIN.apply("classes", definition).ok();
        ids.clear();
        for (int row = 0; row < ROWS; row++) {
            ObjectNode object = Json.object()
                    .put("team", row % 2)
                    .put("shelf", row / 2 % 2)
                    .put("parent", ids.isEmpty() ? null : oneOf(ids));
            for (String text : TEXTS) object.put(text, marker(row, text));
            ids.add(ADMIN.post("classes/" + name + "/objects", object)
                    .ok()
                    .path("id")
                    .stringValue());
        }
        return name;
    }

    @Test
    void nothingHiddenReachesTheModelOrIsChanged() {
        Client caller = App.userWith("{team: 0}", "agent");
        long seen = 0;
        for (int world = 0; world < WORLDS; world++) {
            List<String> granted = Stream.concat(
                            random.nextInt(8) > 0 ? Stream.of("read") : Stream.empty(),
                            someOf(List.of("create", "update")).stream())
                    .toList();
            String things = makeClass(granted);
            List<String> selected =
                    someOf(Stream.concat(TEXTS.stream(), Stream.of("parent")).toList());
            boolean pinned = random.nextBoolean();
            JsonNode before = ADMIN.objects(things);

            Stream<FakeTurn> turns = Stream.generate(() -> calls(Stream.generate(this::call)
                            .limit(15)
                            .flatMap(call -> call)
                            .toArray(String[]::new)))
                    .limit(3);
            FakeModel model = FakeModel.that(
                    Stream.concat(turns, Stream.of(says("Done."))).toArray(FakeTurn[]::new));
            model.flow(
                            "{limits: {maxConsecutiveFailures: 100}, tools: [{type: 'dataSource', dataSource: 's', operations: %s, properties: %s, fullText: %s, filter: %s, values: {team: 0, shelf: 0}}]}"
                                    .formatted(
                                            Json.text(someOf(OPERATIONS)),
                                            Json.text(selected),
                                            Json.text(someOf(TEXTS)),
                                            pinned ? "[{property: 'shelf', op: 'eq', value: 0}]" : "[]"),
                            "{runBy: ['agent'], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', disabled: %s}]}"
                                    .formatted(things, random.nextBoolean() || !granted.contains("read")))
                    .result(caller, "{}");

            String sent = model.requests().toString();
            JsonNode after = ADMIN.objects(things);
            for (int row = 0; row < ROWS; row++) {
                boolean rowShows = granted.contains("read") && row % 2 == 0 && (!pinned || row / 2 % 2 == 0);
                for (String text : TEXTS) {
                    if (rowShows && selected.contains(text)) {
                        seen += sent.contains(marker(row, text)) ? 1 : 0;
                        continue;
                    }
                    assertThat(sent).as("world %d", world).doesNotContainIgnoringCase(marker(row, text));
                    assertThat(after.get(row).path(text))
                            .isEqualTo(before.get(row).path(text));
                }
            }
            assertHiddenNamesStayHidden(
                    model,
                    TEXTS.stream().filter(text -> !selected.contains(text)).toList());
        }
        assertThat(seen)
                .as("what may show did, so the calls were not all refused")
                .isGreaterThan(100);
    }

    /** A hidden property is in no definition. A call that names one fails, and a result names one only by quoting its call. */
    private static void assertHiddenNamesStayHidden(FakeModel model, List<String> hidden) {
        List<String> inputs = model.requests().getLast().findValuesAsString("arguments");
        List<String> results = model.results();
        for (String name : hidden) {
            assertThat(model.requests().getFirst().toString()).doesNotContain(name);
            for (int i = 0; i < results.size(); i++) {
                if (inputs.get(i).contains('"' + name + '"'))
                    assertThat(results.get(i)).startsWith("Tool ");
                else if (!inputs.get(i).contains(name))
                    assertThat(results.get(i)).doesNotContain(name);
            }
        }
    }
}
