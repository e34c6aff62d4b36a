package dev.sluice.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.DataSourceContents;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.RunSaves;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.Store;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.shape.Shapes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A filter and a sort mean the same in memory and in SQL, for random ones of each on random objects, stored and staged. */
class SameAnswerTest {
    private static final int CASES = 450;
    private static final JsonNode SAMPLES = json("""
            {string: ['', ' ', 'a', 'A', 'ab', 'a_b', 'a%b', 'a\\\\b', 'Øl', 'øl', 'z', 'é', 'İ', 'ß', 'ΟΔΟΣ', 'οδος', '😀', '～', '10', '9', 'NULL', 'a,"b"'],
             integer: [0, -1, 9, 10, 9007199254740993, 9007199254740992, -9223372036854775808],
             decimal: [0, 0.0, 1.5, 1.50, -0.001, 10, 9.99, 0.1000000000000000001, 0.1],
             boolean: [true, false],
             date: ['0001-01-01', '1999-12-31', '2027-03-28', '9999-12-31'],
             datetime: ['2027-03-28T07:00:00Z', '2027-03-28T09:00:00+02:00', '2027-03-28T07:00:00.000001Z', '2027-03-28T07:00:00.5Z', '1960-01-01T00:00:00Z'],
             enum: ['low', 'High', 'high'],
             json: [1, '', [], {}, 'text', [0]]}""");

    private final Random random = new Random(20_270_328);
    private final Map<String, JsonNode> samples = new HashMap<>();

    private <T> T oneOf(Collection<T> options) {
        return List.copyOf(options).get(random.nextInt(options.size()));
    }

    private JsonNode sample(Typed property) {
        return oneOf(samples.getOrDefault(
                        property.type().toString(), SAMPLES.path(property.type().toString()))
                .values());
    }

    private JsonNode some(Supplier<JsonNode> item, int most) {
        return Json.array()
                .addAll(Stream.generate(item).limit(random.nextInt(most + 1)).toList());
    }

    private DataClass fill(String name, int objects) {
        DataClass dataClass = App.bean(Catalog.class).snapshot().schema().get(name);
        DirectObjects direct = App.bean(DataGate.class)
                .directly(
                        App.bean(Users.class).admin(),
                        App.bean(Catalog.class).snapshot().schema(),
                        name);
        for (int i = 0; i < objects; i++) direct.create(values(dataClass), ValueType.Spelling.EXACT);
        return dataClass;
    }

    private JsonNode values(DataClass dataClass) {
        ObjectNode object = Json.object();
        dataClass.definition().properties().stream()
                .filter(_ -> random.nextInt(5) > 0)
                .forEach(property -> object.set(
                        property.name(), property.list() ? some(() -> sample(property), 3) : sample(property)));
        return object;
    }

    private static ArrayNode everyType(Store store) {
        ArrayNode properties = Json.array();
        for (String type : SAMPLES.propertyNames()) {
            for (boolean list : store == Store.OWN ? List.of(false, true) : List.of(false)) {
                ObjectNode property = properties
                        .addObject()
                        .put("name", type + (list ? "s" : ""))
                        .put("type", type)
                        .put("list", list);
                if (type.equals("enum")) property.set("values", SAMPLES.get(type));
            }
        }
        return properties;
    }

    private JsonNode condition(Map<String, Typed> paths, int depth) {
        if (depth > 0 && random.nextInt(5) == 0)
            return Json.object().set("any", some(() -> condition(paths, depth - 1), 3));
        String path = oneOf(paths.keySet());
        Typed property = paths.get(path);
        boolean text = property.type() == Type.STRING || property.type() == Type.ENUM;
        String op = oneOf(Op.words().stream()
                .filter(word -> property.type() == Type.JSON
                        ? word.endsWith("Empty")
                        : text || property.list() || !word.equals("contains"))
                .toList());
        return Json.object()
                .put("property", path)
                .put("op", op)
                .set(
                        "value",
                        random.nextInt(15) == 0
                                ? Json.NULL
                                : op.equals("in") ? some(() -> sample(property), 3) : sample(property));
    }

    @ParameterizedTest
    @EnumSource
    void inMemoryAndInSql(Store store) {
        DataClass owners = fill(store.objectClass("{properties: " + everyType(store) + "}"), 8);
        samples.put("reference", Json.of(Documents.each(ADMIN.objects(owners.name()), "id")));
        DataClass things = fill(
                store.objectClass("{properties: "
                        + everyType(store).add(json("{name: 'owner', type: 'reference', class: '%s'}", owners.name()))
                        + "}"),
                60);
        Map<String, Typed> paths = new TreeMap<>();
        things.definition().properties().forEach(property -> paths.put(property.name(), property));
        owners.definition().properties().forEach(property -> paths.put("owner." + property.name(), property));
        List<String> sortable = paths.keySet().stream()
                .filter(path -> paths.get(path).valueType().hasOrder())
                .toList();

        Schema schema = App.bean(Catalog.class).snapshot().schema();
        User admin = App.bean(Users.class).admin();
        DataGate gate = App.bean(DataGate.class);
        assertSameAnswers(gate.insideFlow(admin, schema), schema, things, paths, sortable, CASES);

        DataWriter rehearsal = gate.insideRehearsal(
                admin, schema, App.bean(Database.class).session(), UUID.randomUUID(), new StagedChanges());
        for (DataClass dataClass : List.of(owners, things)) {
            List<String> ids = Documents.each(ADMIN.objects(dataClass.name()), "id");
            List<Write> writes = new ArrayList<>();
            for (String id : ids.subList(0, 4)) {
                Instant now = Ids.now();
                writes.add(new Write.Create(
                        dataClass,
                        dataClass.newObject(values(dataClass), ValueType.Spelling.EXACT, Ids.at(now), now, admin),
                        null));
                writes.add(new Write.Update(
                        dataClass, id, dataClass.accept(values(dataClass), ValueType.Spelling.EXACT), null));
            }
            if (dataClass.equals(things)) writes.add(new Write.Delete(things, ids.getLast()));
            List<Change> staged = rehearsal.save(writes, Ids.now());
            if (dataClass.equals(owners))
                samples.put("reference", Json.of(staged.stream().map(Change::id).toList()));
        }
        assertSameAnswers(rehearsal, schema, things, paths, sortable, CASES / 3);
    }

    private void assertSameAnswers(
            DataReader database,
            Schema schema,
            DataClass things,
            Map<String, Typed> paths,
            List<String> sortable,
            int cases) {

        var contents = new DataSourceContents(MemoryAccount.NONE);
        contents.apply(new Delta.Hold(database.find(Query.of(things, Filter.everything(), 1_000)).reversed().stream()
                .map(TrackedObject::stored)
                .toList()));
        var memory = new DataSourceAccess(
                Shapes.read(DataSource.class, json("{name: 's', class: '%s'}", things.name())),
                schema,
                contents,
                _ -> {},
                new RunSaves(),
                "",
                RunFormat.CURRENT,
                _ -> Optional.empty());

        Set<Integer> sizes = new HashSet<>();
        for (int i = 0; i < cases; i++) {
            JsonNode conditions = some(() -> condition(paths, 2), 2);
            JsonNode keys = some(
                    () -> Json.object().put("property", oneOf(sortable)).put("descending", random.nextBoolean()), 2);
            Filter filter = FilterReader.of(memory.filterable()).filter(conditions, "");
            Sort sort = FilterReader.of(memory.filterable()).sort(keys, "");
            List<String> inSql =
                    Documents.each(Json.of(database.find(new Query(things, filter, sort, 0, 1_000, null))), "id");
            assertThat(memory.sorted(memory.matching(filter, database), sort, database))
                    .as("%s by %s", conditions, keys)
                    .map(TrackedObject::id)
                    .isEqualTo(inSql);
            sizes.add(inSql.size());
        }
        assertThat(sizes).as("the cases match few, many and in between").hasSizeGreaterThan(25);
    }
}
