package dev.sluice.catalog.tests;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_TESTS;

import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.FlowTestsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.ShapeReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;

/**
 * Flows' tests, in their table and in bundles. One that was recorded for the draft is held beside the live one of its name, and
 * takes its place when that draft is published.
 */
public final class KeptTests {
    private static final int MAX_PER_FLOW = 100;

    /** So that a flow's export, with its indents, can be applied again. */
    private static final int MAX_MB_PER_FLOW = 16;

    private static final String KEY = "tests";

    private record Listing(List<KeptTest> tests) {}

    /** @param byPlace the tests of each flow that lists any, or lists that it has none */
    public record Split(JsonNode bundle, Map<String, List<KeptTest>> byPlace) {}

    private KeptTests() {}

    public static List<KeptTest> live(DSLContext sql, UUID flow) {
        return SizedReads.fetch(
                sql,
                DSL.selectFrom(FLOW_TESTS)
                        .where(FLOW_TESTS.FLOW_ID.eq(flow), FLOW_TESTS.DRAFT.isFalse())
                        .orderBy(FLOW_TESTS.NAME.collate("C")),
                KeptTests::read);
    }

    public static List<KeptTest> ofDraft(DSLContext sql, UUID flow) {
        return rowsOfDraft(sql, FLOW_TESTS.FLOW_ID.eq(flow)).stream()
                .map(KeptTests::read)
                .toList();
    }

    /** For each name, the draft's own recording if it has one, and otherwise the live one. */
    public static List<FlowTestsRecord> rowsOfDraft(DSLContext sql, Condition ofOneFlow) {
        Map<String, FlowTestsRecord> byName = new LinkedHashMap<>();
        SizedReads.fetch(
                        sql,
                        DSL.selectFrom(FLOW_TESTS)
                                .where(ofOneFlow)
                                .orderBy(FLOW_TESTS.NAME.collate("C"), FLOW_TESTS.DRAFT),
                        row -> row)
                .forEach(row -> byName.put(row.getName(), row));
        return List.copyOf(byName.values());
    }

    private static KeptTest read(FlowTestsRecord row) {
        return new KeptTest(row.getName(), Database.json(row.getRecording()));
    }

    public static Set<UUID> flowsWithTests(DSLContext sql) {
        return sql.selectDistinct(FLOW_TESTS.FLOW_ID).from(FLOW_TESTS).fetchSet(FLOW_TESTS.FLOW_ID);
    }

    /** Keeps a test that an editor has made from a run. */
    public static void keep(DSLContext transaction, FlowTestsRecord row, boolean mayReplace) {
        // Publishing locks this row too, so it either runs the test or is over before the test is there.
        transaction
                .selectFrom(FLOWS)
                .where(FLOWS.ID.eq(row.getFlowId()))
                .forUpdate()
                .execute();
        Condition namesake = FLOW_TESTS.FLOW_ID.eq(row.getFlowId()).and(FLOW_TESTS.NAME.eq(row.getName()));
        if (!mayReplace && transaction.fetchExists(FLOW_TESTS, namesake))
            throw Failure.conflict("The flow already has a test called %s.".formatted(row.getName()));
        transaction
                .deleteFrom(FLOW_TESTS)
                .where(namesake, FLOW_TESTS.DRAFT.isTrue())
                .execute();
        put(transaction, row);
    }

    private static void put(DSLContext transaction, FlowTestsRecord row) {
        transaction
                .insertInto(FLOW_TESTS)
                .set(row)
                .onDuplicateKeyUpdate()
                .set(row)
                .execute();
        var sizes = DSL.select(DSL.max(DSL.octetLength(FLOW_TESTS.RECORDING.cast(String.class)))
                        .as("size"))
                .from(FLOW_TESTS)
                .where(FLOW_TESTS.FLOW_ID.eq(row.getFlowId()))
                .groupBy(FLOW_TESTS.NAME);
        var totals = transaction
                .select(DSL.count(), DSL.sum(DSL.field(DSL.name("size"), Integer.class)))
                .from(sizes)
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
        // One that came with a bundle has no sources, but its recording says whose it is.
        Set<String> ids = Stream.of(sources).map(UUID::toString).collect(Collectors.toSet());
        for (var key : transaction
                .select(FLOW_TESTS.FLOW_ID, FLOW_TESTS.NAME, FLOW_TESTS.DRAFT)
                .from(FLOW_TESTS)
                .where(FLOW_TESTS.SOURCES.eq(new UUID[0]))
                .fetch()) {
            Condition one = DSL.row(FLOW_TESTS.FLOW_ID, FLOW_TESTS.NAME, FLOW_TESTS.DRAFT)
                    .eq(key);
            // One at a time, and not refused, as an erasure must go through.
            JsonNode recording = Memory.uncounted(() -> transaction
                    .fetchOptional(FLOW_TESTS, one)
                    .map(row -> Database.json(row.getRecording()))
                    .orElse(Json.NULL));
            if (Stream.of("/run", "/account/id", "/origin/chat/conversation")
                    .anyMatch(place -> ids.contains(recording.at(place).stringValue(""))))
                transaction.deleteFrom(FLOW_TESTS).where(one).execute();
        }
    }

    /** Puts a bundle's tests beside those that the flow has, and gives whether any was new. One that is as it was keeps its link to its run. */
    public static boolean merge(DSLContext transaction, UUID flow, List<KeptTest> tests, boolean forDraft) {
        List<KeptTest> had = forDraft ? ofDraft(transaction, flow) : live(transaction, flow);
        List<KeptTest> others = tests.stream()
                .filter(test -> had.stream()
                        .noneMatch(
                                old -> old.name().equals(test.name()) && Json.same(old.recording(), test.recording())))
                .toList();
        others.forEach(test -> put(
                transaction,
                new FlowTestsRecord(flow, test.name(), Database.json(test.recording()), null, new UUID[0], forDraft)));
        return !others.isEmpty();
    }

    public static void delete(DSLContext transaction, UUID flow, List<String> names) {
        transaction
                .deleteFrom(FLOW_TESTS)
                .where(FLOW_TESTS.FLOW_ID.eq(flow), FLOW_TESTS.NAME.in(names))
                .execute();
    }

    /** The draft's recordings become the live ones. */
    public static void publish(DSLContext transaction, UUID flow) {
        Condition own = FLOW_TESTS.FLOW_ID.eq(flow);
        transaction
                .deleteFrom(FLOW_TESTS)
                .where(
                        own,
                        FLOW_TESTS.DRAFT.isFalse(),
                        FLOW_TESTS.NAME.in(
                                DSL.select(FLOW_TESTS.NAME).from(FLOW_TESTS).where(own, FLOW_TESTS.DRAFT.isTrue())))
                .execute();
        transaction
                .update(FLOW_TESTS)
                .set(FLOW_TESTS.DRAFT, false)
                .where(own, FLOW_TESTS.DRAFT.isTrue())
                .execute();
    }

    /** Takes the tests out of a bundle's flows. */
    public static Split split(JsonNode document, TestRunner testRunner) {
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
                    testRunner.check(test.checked().recording());
                    if (!names.add(test.name()))
                        throw Failure.validation("The flow already has a test called %s.".formatted(test.name()));
                });
            }
            byPlace.put(place, tests);
        }
        problems.throwAs(Failure.VALIDATION);
        return new Split(bundle, byPlace);
    }

    public static JsonNode addTo(JsonNode flow, List<KeptTest> tests) {
        return tests.isEmpty() || !flow.isObject()
                ? flow
                : flow.deepCopy().asObject().set(KEY, Json.of(tests));
    }
}
