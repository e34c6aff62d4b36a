package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Stores files in a file class, as one caller and from outside any flow. */
public final class DirectFiles {
    /**
     * A stored file with the name and the folder of one that is uploaded.
     *
     * @param differing the properties for which it has another value than the upload names
     */
    public record Namesake(JsonNode object, List<Property> differing) {}

    private static final String FOLDER = "folder";
    /** The most that are read, where only their lists or json can tell them apart. */
    private static final int MAX_COMPARED = 50;

    private final DirectObjects objects;
    private final DataClass dataClass;

    DirectFiles(DirectObjects objects) {
        this.objects = objects;
        dataClass = objects.dataClass();
    }

    public JsonNode add(FileContent file, JsonNode values) {
        return store(file, writes -> creation(writes, file, values)).after();
    }

    /** Replaces the content of the file's namesake, which keeps its id and the values that are not given. If there is none, adds it. */
    public Change addOrReplace(FileContent file, JsonNode values) {
        return store(file, writes -> {
            writes.lockValuesOf(dataClass, ObjectClass.FILE_NAME);
            List<Namesake> found = namesakes(writes, file.name(), values);
            return found.isEmpty() ? creation(writes, file, values) : replacement(writes, only(found), file, values);
        });
    }

    /** It keeps its id and the values that are not given. Throws if its values have changed since it was found. */
    public Change replace(Namesake stored, FileContent file, JsonNode values) {
        return store(file, writes -> replacement(writes, stored, file, values));
    }

    /**
     * The first few that the caller may read, in the folder that a new file with these values would be in. If any has all of
     * the values, the others are left out.
     */
    public List<Namesake> namesakes(String name, JsonNode values) {
        return namesakes(objects.reader(), name, values);
    }

    /** The one to replace. Throws if there are several. */
    public static Namesake only(List<Namesake> found) {
        if (found.size() > 1)
            throw Failure.conflict(
                    "Several stored files are called %s, so it is not clear which to replace. Give the values of one of them, or delete the outdated ones."
                            .formatted(Json.quoted(found.getFirst().object().path("name"))));
        return found.getFirst();
    }

    private List<Namesake> namesakes(DataReader reads, String fileName, JsonNode values) {
        String name = values.path("name").stringValue(fileName);
        ObjectClass.requireFileName(name);
        Map<Property, JsonNode> given = new LinkedHashMap<>();
        Filter inFolder = Filter.Test.in(ObjectClass.FILE_NAME, List.of(name));
        for (Property property : dataClass.definition().properties()) {
            if (values.has(property.name()))
                given.put(property, property.accept(values.get(property.name()), ValueType.Spelling.TEXT_TOO));
            if (property.name().equals(FOLDER))
                inFolder = inFolder.and(having(property, given.getOrDefault(property, property.initialValue())));
        }
        Filter alike = given.entrySet().stream()
                .map(value -> having(value.getKey(), value.getValue()))
                .reduce(inFolder, Filter::and);
        List<Namesake> same = reads.find(Query.lookUp(dataClass, alike, MAX_COMPARED)).stream()
                .map(object -> compared(object, given))
                .filter(found -> found.differing().isEmpty())
                .toList();
        if (!same.isEmpty()) return same;
        return reads.find(Query.lookUp(dataClass, inFolder, 2)).stream()
                .map(object -> compared(object, given))
                .toList();
    }

    /** No filter compares a whole list or json. */
    private static Filter having(Property property, JsonNode value) {
        if (!property.valueType().hasOrder()) return Filter.everything();
        return Filter.Test.isEmpty(value)
                ? new Filter.Test(PropertyPath.of(property), Op.IS_EMPTY, Set.of())
                : new Filter.Test(PropertyPath.of(property), Op.EQ, Set.of(Filter.Test.plain(value)));
    }

    private static Namesake compared(JsonNode object, Map<Property, JsonNode> given) {
        List<Property> differing = new ArrayList<>();
        given.forEach((property, value) -> {
            JsonNode stored = object.path(property.name());
            if (!Json.same(stored, value) && !(Filter.Test.isEmpty(stored) && Filter.Test.isEmpty(value)))
                differing.add(property);
        });
        return new Namesake(object, differing);
    }

    private Write replacement(DataWriter writes, Namesake stored, FileContent file, JsonNode values) {
        JsonNode changed = file.facts().setAll(dataClass.accept(values, ValueType.Spelling.TEXT_TOO));
        JsonNode read = Json.copy(stored.object())
                .retain(Named.names(dataClass.definition().properties()));
        return new Write.Update(
                dataClass, ObjectClass.idOf(stored.object()), NewValues.setting(changed), read, writes.stage(file));
    }

    private Write creation(DataWriter writes, FileContent file, JsonNode values) {
        Instant now = Ids.now();
        JsonNode object = dataClass.newFile(
                file.facts(), values, ValueType.Spelling.TEXT_TOO, Ids.at(now), now, objects.caller());
        return new Write.Create(dataClass, object, writes.stage(file));
    }

    private Change store(FileContent file, Function<DataWriter, Write> write) {
        try (var _ = LongWork.awaitTurnToStore(file.content().size())) {
            return objects.save(write);
        }
    }
}
