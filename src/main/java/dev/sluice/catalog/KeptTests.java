package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.FLOW_TESTS;

import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.FlowTestsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.ShapeReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Flows' tests, in their table and in bundles. They belong to a flow, and to none of its versions. */
public final class KeptTests {
    private static final int MAX_PER_FLOW = 100;

    /** So that a flow's export, with its indents, can be applied again. */
    private static final int MAX_MB_PER_FLOW = 16;

    private static final String KEY = "tests";

    private record Listing(List<KeptTest> tests) {}

    /** @param byPlace the tests of each flow that lists any, or lists that it has none */
    public record Split(JsonNode bundle, Map<String, List<KeptTest>> byPlace) {}

    /** @param deleted the names of those that the new list lacks */
    record Replaced(List<String> deleted, boolean hasChanged) {}

    private KeptTests() {}

    public static List<KeptTest> of(DSLContext sql, UUID flow) {
        return sql.selectFrom(FLOW_TESTS)
                .where(FLOW_TESTS.FLOW_ID.eq(flow))
                .orderBy(FLOW_TESTS.NAME.collate("C"))
                .fetch(row -> new KeptTest(row.getName(), Database.json(row.getRecording())));
    }

    public static void put(
            DSLContext transaction,
            UUID flow,
            KeptTest test,
            @Nullable UUID run,
            Set<UUID> sources,
            boolean mayReplace) {
        var row = new FlowTestsRecord(
                flow, test.name(), Database.json(test.recording()), run, sources.toArray(UUID[]::new));
        var insert = transaction.insertInto(FLOW_TESTS).set(row);
        if ((mayReplace ? insert.onDuplicateKeyUpdate().set(row) : insert.onConflictDoNothing()).execute() == 0)
            throw Failure.conflict("The flow already has a test called %s.".formatted(test.name()));
        var totals = transaction
                .select(DSL.count(), DSL.sum(DSL.octetLength(FLOW_TESTS.RECORDING.cast(String.class))))
                .from(FLOW_TESTS)
                .where(FLOW_TESTS.FLOW_ID.eq(flow))
                .fetchSingle();
        if (totals.value1() > MAX_PER_FLOW || totals.value2().longValue() > MAX_MB_PER_FLOW << 20)
            throw Failure.limit(
                    "A flow can have at most %d tests, of %d MB in all.".formatted(MAX_PER_FLOW, MAX_MB_PER_FLOW));
    }

    /** @param sources ids of runs, users or conversations */
    public static void erase(DSLContext transaction, UUID... sources) {
        transaction
                .deleteFrom(FLOW_TESTS)
                .where(DSL.arrayOverlap(FLOW_TESTS.SOURCES, sources))
                .execute();
    }

    /** One that is as it was keeps its link to its run. */
    static Replaced replace(DSLContext transaction, UUID flow, List<KeptTest> tests) {
        List<KeptTest> had = of(transaction, flow);
        List<String> names = tests.stream().map(KeptTest::name).toList();
        List<String> deleted = had.stream()
                .map(KeptTest::name)
                .filter(name -> !names.contains(name))
                .toList();
        transaction
                .deleteFrom(FLOW_TESTS)
                .where(FLOW_TESTS.FLOW_ID.eq(flow), FLOW_TESTS.NAME.notIn(names))
                .execute();
        List<KeptTest> others = tests.stream()
                .filter(test -> had.stream()
                        .noneMatch(
                                old -> old.name().equals(test.name()) && Json.same(old.recording(), test.recording())))
                .toList();
        others.forEach(test -> put(transaction, flow, test, null, Set.of(), true));
        return new Replaced(deleted, !deleted.isEmpty() || !others.isEmpty());
    }

    /** Takes the tests out of a bundle's flows. */
    public static Split split(JsonNode document, Examiner examiner) {
        if (document.path("flows").valueStream().noneMatch(flow -> flow.has(KEY))
                || !document.path("flows").isArray()) return new Split(document, Map.of());
        JsonNode bundle = document.deepCopy();
        var problems = new Problems();
        Map<String, List<KeptTest>> byPlace = new HashMap<>();
        for (int i = 0; i < bundle.path("flows").size(); i++) {
            String place = "/flows/" + i;
            if (!bundle.at(place).has(KEY)) continue;
            JsonNode listed = bundle.at(place).asObject().remove(KEY);
            if (listed.isNull()) continue;
            var reader = new ShapeReader();
            List<KeptTest> tests =
                    reader.read(Listing.class, Json.object().set(KEY, listed)).tests();
            reader.problems().list().forEach(problem -> problems.add(place + problem.path(), problem.message()));
            Set<String> names = new HashSet<>();
            for (KeptTest test : reader.problems().list().isEmpty() ? tests : List.<KeptTest>of()) {
                problems.catching(place + reader.placeOf(test), () -> {
                    examiner.check(test.checked().recording());
                    if (!names.add(test.name()))
                        throw Failure.validation("The flow already has a test called %s.".formatted(test.name()));
                });
            }
            byPlace.put(place, tests);
        }
        problems.throwAs(Failure.VALIDATION);
        return new Split(bundle, byPlace);
    }

    /** @param edited by name, the ids of the flows whose tests go in. They hold data, so they are for editors alone */
    static JsonNode addTo(JsonNode bundle, Map<String, UUID> edited, DSLContext sql) {
        JsonNode whole = bundle.deepCopy();
        for (JsonNode flow : whole.path("flows")) {
            UUID id = edited.get(flow.path("name").stringValue(""));
            List<KeptTest> tests = id == null ? List.of() : of(sql, id);
            if (!tests.isEmpty()) flow.asObject().set(KEY, Json.of(tests));
        }
        return whole;
    }
}
