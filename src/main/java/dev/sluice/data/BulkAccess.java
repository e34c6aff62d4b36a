package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads and writes of any number of objects in one transaction, under the caller's grants. */
public final class BulkAccess implements ValueReader {
    private static final int DELETED_AT_A_TIME = 500;
    private static final int PAGE_BYTES = 4 << 20;

    private final DataAccess access;

    BulkAccess(DataAccess access) {
        this.access = access;
    }

    public List<JsonNode> find(Query query) {
        return access.find(query);
    }

    @Override
    public void forEachValue(DataClass from, Filter filter, Property property, BiConsumer<String, JsonNode> reader) {
        try (Stream<DataStore.Value> values = values(Query.lookUp(from, filter, 0), property)) {
            values.forEach(found -> reader.accept(found.id(), found.value()));
        }
    }

    /** See {@link DataWriter#lockValuesOf}. */
    public void lockValuesOf(DataClass dataClass, Property property) {
        access.lockValuesOf(dataClass, property);
    }

    /** If it fails, it alone is undone. Gives the ids that a connected database has chosen. */
    public NewIds save(List<Write> writes) {
        List<Change> changes = access.store()
                .inTransaction(nested ->
                        new DataAccess(nested, access.grants(), null, access.onSaved()).save(writes, Ids.now()));
        return NewIds.of(writes, changes);
    }

    /** Deletes every match, and gives their number. */
    long delete(Query query) {
        DataClass from = query.from();
        var references = new ReferencesTo(from, access.store(), access.grants().schema());
        // What refers to these may be in a later batch, so they are checked again at the end.
        List<List<String>> stillUsed = new ArrayList<>();
        long deleted = 0;
        try (Stream<DataStore.Value> matches = values(query, ObjectClass.ID)) {
            Iterator<List<String>> batches = matches.map(DataStore.Value::id)
                    .gather(Gatherers.windowFixed(DELETED_AT_A_TIME))
                    .iterator();
            while (batches.hasNext()) {
                List<String> ids = batches.next();
                try (var _ = Memory.scope()) {
                    var writer = new BatchWriter(access.store(), access.grants(), Ids.now(), null);
                    access.onSaved().accept(writer.deleteUnchecked(from, ids));
                }
                if (references.remainWithinClass(ids)) stillUsed.add(Memory.kept(ids));
                deleted += ids.size();
            }
        }
        stillUsed.forEach(references::requireNone);
        access.store().checkConstraints();
        return deleted;
    }

    /** Every match in the query's order, in pages that fit the memory. Outside a snapshot, one that is deleted meanwhile may be left out. */
    void forEachPage(Query query, BiConsumer<List<JsonNode>, ValueReader> pages) {
        Consumer<List<JsonNode>> reader = page -> pages.accept(page, this);
        Optional<Stream<JsonNode>> whole =
                access.store().objects(query, access.grants().readFilters(query, query.sortPaths()));
        if (whole.isPresent()) {
            inPages(whole.get().iterator(), reader);
            return;
        }
        try (Stream<DataStore.Value> matches = values(query, ObjectClass.ID)) {
            matches.map(DataStore.Value::id)
                    .gather(Gatherers.windowFixed(Page.MAX_SIZE))
                    .forEach(ids -> read(query.from(), ids, reader));
        }
    }

    private static void inPages(Iterator<JsonNode> objects, Consumer<List<JsonNode>> reader) {
        while (objects.hasNext())
            try (var _ = Memory.scope()) {
                List<JsonNode> page = new ArrayList<>();
                for (long bytes = 0;
                        objects.hasNext() && page.size() < Page.MAX_SIZE && bytes < PAGE_BYTES;
                        bytes += Sizes.of(page.getLast())) page.add(Memory.kept(objects.next()));
                reader.accept(page);
            }
    }

    private void read(DataClass from, List<String> ids, Consumer<List<JsonNode>> reader) {
        try (var _ = Memory.scope()) {
            Optional<List<JsonNode>> page = pageIfItFits(from, ids);
            page.ifPresent(reader);
            if (page.isPresent()) return;
        }
        ids.stream()
                .gather(Gatherers.windowFixed(Math.ceilDiv(ids.size(), 10)))
                .forEach(fewer -> read(from, fewer, reader));
    }

    /** Empty if a smaller one may. */
    private Optional<List<JsonNode>> pageIfItFits(DataClass from, List<String> ids) {
        try {
            Map<String, JsonNode> found = access.findByIds(from, ids);
            // Its reader needs some too.
            Memory.require(PAGE_BYTES);
            return Optional.of(
                    ids.stream().flatMap(id -> Stream.ofNullable(found.get(id))).toList());
        } catch (MemoryRefusal refusal) {
            if (ids.size() == 1) throw refusal;
            return Optional.empty();
        } catch (Failure failure) {
            if (ids.size() == 1 || !failure.code().equals(Failure.LIMIT)) throw failure;
            return Optional.empty();
        }
    }

    private Stream<DataStore.Value> values(Query query, Property property) {
        return access.store().values(query, property, access.grants().readFilters(query, query.sortPaths()));
    }
}
