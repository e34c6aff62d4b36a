package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import dev.sluice.testing.Store;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** An action of random nodes over one class. Each lane has objects and a data source of its own. */
final class RandomFlow {
    static final List<Integer> LANES = List.of(0, 1, 2, 3);

    private final Random random;
    private final boolean races;
    private final String url;
    private int ids;
    private boolean callsOften;
    private int openTries;

    /** @param races lets parallel branches share lanes, so that no two runs need end the same */
    RandomFlow(long seed, boolean races, String url) {
        random = new Random(seed);
        this.races = races;
        this.url = url;
    }

    /** With three objects in each lane, of which the last refers to the first. */
    static String objectClass(Store store) {
        String name = unique("Thing");
        ADMIN.apply("classes", store.placed(json("""
                {name: '%1$s', properties: [{name: 'key', type: 'string', unique: true}, {name: 'lane', type: 'integer'},
                  {name: 'n', type: 'integer'}, {name: 'parent', type: 'reference', class: '%1$s'}]}""", name).asObject())).ok();
        for (int lane : LANES) {
            JsonNode first = Json.NULL;
            for (int n = 0; n < 3; n++) {
                JsonNode id = ADMIN.post(
                                "classes/" + name + "/objects",
                                json(
                                        "{key: '%d-%d', lane: %d, n: %d, parent: %s}",
                                        lane, n, lane, n, n == 2 ? first : null))
                        .ok()
                        .path("id");
                if (n == 0) first = id;
            }
        }
        return name;
    }

    /** So that each request which fails ends the run. */
    RandomFlow callingOftenOutsideTry() {
        callsOften = true;
        return this;
    }

    JsonNode action(String objectClass) {
        ArrayNode nodes = block(LANES, 3, 4).add(parallel(LANES, 2));
        LANES.forEach(lane -> nodes.add(persist(lane)));
        return json("{variables: [{name: 'trail', type: 'string', default: ''}]}")
                .asObject()
                .set("nodes", nodes)
                .set(
                        "dataSources",
                        Json.of(LANES.stream()
                                .map(lane -> json("{name: 'd%d', class: '%s'}", lane, objectClass))
                                .toList()));
    }

    private ArrayNode block(List<Integer> lanes, int depth, int length) {
        ArrayNode nodes = Json.array();
        int lane = lanes.get(random.nextInt(lanes.size()));
        nodes.add(node(
                "readObjects",
                "{dataSource: 'd%d', filter: [{property: 'lane', op: 'eq', value: %d}], sort: [{property: 'key'}]}",
                lane,
                lane));
        for (int i = random.nextInt(length) + 2; i > 0; i--) nodes.add(any(lanes, lane, depth));
        if (callsOften && openTries == 0)
            nodes.insert(random.nextInt(nodes.size() + 1), node("http", "{method: 'POST', url: '%s'}", url));
        return nodes.add(persist(lane));
    }

    private JsonNode any(List<Integer> lanes, int lane, int depth) {
        String some = "filter: [{property: 'n', op: '%s', value: %d}]"
                .formatted(random.nextBoolean() ? "eq" : "gt", random.nextInt(4));
        return switch (random.nextInt(depth == 0 ? 8 : 12)) {
            case 0, 1 ->
                node(
                        "createObjects",
                        "{dataSource: 'd%1$d', values: {key: '%1$d-%2$d-{{ d%1$d.length }}', lane: %1$d, n: %3$d, parent: %4$s}}",
                        lane,
                        ids,
                        random.nextInt(5),
                        random.nextBoolean() ? null : "'{{ d%d[0]?.id ?? null }}'".formatted(lane));
            case 2, 3 ->
                node(
                        "updateObjects",
                        "{dataSource: 'd%1$d', %2$s, values: {n: '{{ d%1$d.length + %3$d }}'}}",
                        lane,
                        some,
                        random.nextInt(3));
            case 4 -> caught(node("deleteObjects", "{dataSource: 'd%d', %s}", lane, some));
            case 5 -> persist(lane);
            case 6 ->
                node(
                        "setVariable",
                        "{variable: 'trail', value: '{{ trail + \"%d\" + d%d[0]?.id + $now + Math.random() }}'}",
                        ids,
                        lane);
            case 7 ->
                callsOften
                        ? persist(lane)
                        : node(
                                "http",
                                "{method: '%s', url: '%s', query: {trail: '{{ trail.length }}'}}",
                                random.nextBoolean() ? "GET" : "POST",
                                url);
            case 8 ->
                node("if", "{condition: '{{ d%d.length > %d }}'}", lane, random.nextInt(5))
                        .set("then", block(lanes, depth - 1, 2))
                        .set("else", block(lanes, depth - 1, 2));
            case 9 ->
                node("forEach", "{items: [1, 2], as: 'item%d', concurrency: %d}", ids, races ? 2 : 1)
                        .set("nodes", block(lanes, depth - 1, 2));
            case 10 -> {
                openTries++;
                JsonNode failing = node("try", "{}")
                        .set("nodes", block(lanes, depth - 1, 2).add(node("throw", "{}")));
                openTries--;
                yield failing;
            }
            default -> parallel(lanes, depth - 1);
        };
    }

    private JsonNode parallel(List<Integer> lanes, int depth) {
        Stream<List<Integer>> shares = races
                ? Stream.of(lanes, lanes, lanes)
                : lanes.size() == 1
                        ? Stream.of(lanes)
                        : Stream.of(lanes.subList(0, lanes.size() / 2), lanes.subList(lanes.size() / 2, lanes.size()));
        return node("parallel", "{}")
                .set(
                        "branches",
                        Json.of(shares.map(share -> block(share, races ? Math.min(depth, 1) : depth, 3))
                                .toList()));
    }

    /** A key may clash, and what is referred to can't be deleted. */
    private JsonNode persist(int lane) {
        return caught(node("persistObjects", "{dataSources: ['d%d']}", lane));
    }

    private JsonNode caught(JsonNode node) {
        return node("try", "{}").set("nodes", Json.array().add(node));
    }

    private ObjectNode node(String type, String settings, Object... values) {
        return json(settings, values).asObject().put("id", "n" + ids++).put("type", type);
    }
}
