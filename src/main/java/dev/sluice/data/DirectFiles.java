package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Stores files in a file class, as one caller and from outside any flow. */
public final class DirectFiles {
    private static final String FOLDER = "folder";

    private final DirectObjects objects;
    private final DataClass dataClass;

    DirectFiles(DirectObjects objects) {
        this.objects = objects;
        dataClass = objects.dataClass();
    }

    public JsonNode add(FileContent file, JsonNode values) {
        return store(file, writes -> creation(writes, file, values)).after();
    }

    /** Replaces the content of the file's {@link #earlierVersion}, which keeps its id and the values that are not given. If there is none, adds it. */
    public Change addOrReplace(FileContent file, JsonNode values) {
        return store(file, writes -> {
            writes.lockValuesOf(dataClass, ObjectClass.FILE_NAME);
            Optional<JsonNode> earlier = earlierVersion(writes, file.name(), values);
            if (earlier.isEmpty()) return creation(writes, file, values);
            JsonNode changed = file.facts().setAll(dataClass.accept(values, ValueType.Spelling.TEXT_TOO));
            return new Write.Update(dataClass, ObjectClass.idOf(earlier.get()), changed, writes.stage(file));
        });
    }

    /** The file of that name that the caller may read, in the folder if the values name one. Throws if there are several. */
    public Optional<JsonNode> earlierVersion(String name, JsonNode values) {
        return earlierVersion(objects.reader(), name, values);
    }

    private Optional<JsonNode> earlierVersion(DataReader reads, String fileName, JsonNode values) {
        String name = values.path("name").stringValue(fileName);
        ObjectClass.requireFileName(name);
        Filter same = Filter.Test.in(ObjectClass.FILE_NAME, List.of(name));
        if (dataClass.isWritable(FOLDER) && values.path(FOLDER).isString()) {
            Property folder = dataClass.writable(FOLDER);
            JsonNode given = folder.accept(values.get(FOLDER), ValueType.Spelling.TEXT_TOO);
            same = same.and(Filter.Test.in(folder, List.of(Json.spliced(given))));
        }
        List<JsonNode> found = reads.find(Query.lookUp(dataClass, same, 2));
        if (found.size() > 1)
            throw Failure.conflict(
                    "Several stored files are called %s, so it is not clear which to replace. Delete the outdated ones first."
                            .formatted(Json.quoted(name)));
        return found.stream().findFirst();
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
