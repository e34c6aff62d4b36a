package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;

import dev.sluice.access.Shareable;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Sizes;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/**
 * Flows as their editors work on them. A draft is saved whatever is wrong with it, and must be right only to run. But it
 * never has what its author may not use, or the next admin to press Run would use that for them.
 */
@Service
public class Drafts {
    public static final int MAX_EDITS = 100;
    private static final int MAX_EDITED_MB = 4;

    public record Draft(StoredFlow stored, CheckedFlow checked) {}

    /** @param selected for each edit, {@link FlowEdit.Result#selected} */
    public record Edited(Draft draft, List<String> selected) {}

    public record FlowSummary(String name, List<UUID> owners, List<String> editors, List<String> viewers)
            implements Shareable {}

    private final Database database;
    private final Catalog catalog;

    Drafts(Database database, Catalog catalog) {
        this.database = database;
        this.catalog = catalog;
    }

    public UsableResources usable() {
        return UsableResources.in(database.sql());
    }

    /** The flows that the caller may open. */
    public List<StoredFlow> list(User caller) {
        return SizedReads.fetch(database.sql(), DSL.selectFrom(FLOWS).orderBy(DSL.lower(FLOWS.NAME)), StoredFlow::of)
                .stream()
                .filter(flow -> flow.isOpenTo(caller))
                .toList();
    }

    /** Every flow, by its id, for deciding who sees its runs. */
    public Map<UUID, FlowSummary> summaries() {
        return database.sql()
                .select(FLOWS.ID, FLOWS.NAME, FLOWS.OWNERS, FLOWS.EDITORS, FLOWS.VIEWERS)
                .from(FLOWS)
                .fetchMap(
                        FLOWS.ID,
                        row -> new FlowSummary(
                                row.value2(), List.of(row.value3()), List.of(row.value4()), List.of(row.value5())));
    }

    public Set<UUID> flowsWhere(Predicate<FlowSummary> wanted) {
        return summaries().entrySet().stream()
                .filter(flow -> wanted.test(flow.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    public StoredFlow get(User caller, String name) {
        return Optional.of(name)
                .filter(Names::isName)
                .flatMap(_ -> database.sql().fetchOptional(FLOWS, FLOWS.NAME.eq(name)))
                .map(StoredFlow::of)
                .filter(flow -> flow.isOpenTo(caller))
                .orElseThrow(() -> Failure.notFound("flow", name));
    }

    public Draft open(User caller, String name) {
        StoredFlow stored = get(caller, name);
        return new Draft(stored, check(caller, stored, stored.draft()));
    }

    public Draft create(User author, JsonNode document) {
        if (!author.builds()) throw Failure.permission("Only a builder may add a flow.");
        String name = Names.require(document.path("name").stringValue(""));
        CheckedFlow checked = CheckedFlow.of(
                TriggerIds.fill(document, List.of()), catalog.snapshot(), SchemaChanges.NONE, Optional.empty());
        requireAllowed(author, checked);
        database.transaction(sql -> {
            Database.lockCatalog(sql);
            FlowRows.requireFree(name, sql.fetchValues(DSL.select(FLOWS.NAME).from(FLOWS)).stream());
            int added = FlowRows.insert(sql, author, checked.document());
            FlowRows.requireRoom(sql);
            return added;
        });
        return open(author, name);
    }

    /** @param revision the one that the edit started from */
    public Draft save(User author, String name, JsonNode document, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw FlowRows.stale();
        if (!document.path("name").stringValue("").equals(name)) {
            throw Failure.validationAt(
                    "/name",
                    "A draft keeps its flow's name. To rename the flow, PATCH it or apply it with renamedFrom.");
        }
        CheckedFlow checked = read(stored, TriggerIds.fill(document, stored.versions(catalog.snapshot())));
        requireAllowed(author, checked);
        // Not for each key that is typed.
        boolean hasGrown = Sizes.of(checked.document()) >> 16 > Sizes.of(stored.draft()) >> 16;
        return new Draft(
                database.transaction(sql -> {
                    StoredFlow saved = FlowRows.update(sql, author, stored, checked.document());
                    if (hasGrown) FlowRows.requireRoom(sql);
                    return saved;
                }),
                checked);
    }

    /** @param place that of a name in the draft, such as /actions/0/params/1/name */
    public Draft rename(User author, String name, String place, String to, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw FlowRows.stale();
        return save(
                author,
                name,
                new FlowEdit.Rename(place, to)
                        .apply(read(stored, stored.draft()))
                        .document(),
                revision);
    }

    /**
     * Makes the edits in turn, and saves all of them or none.
     *
     * @param revision the one that the edits started from
     */
    public Edited edit(User author, String name, List<FlowEdit> edits, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw FlowRows.stale();
        if (edits.isEmpty() || edits.size() > MAX_EDITS)
            throw Failure.validationAt("/edits", "Give 1 to %d edits.".formatted(MAX_EDITS));
        CheckedFlow flow = read(stored, stored.draft());
        List<String> selected = new ArrayList<>();
        for (FlowEdit edit : edits) {
            FlowEdit.Result result = applyWithinLimits(edit, flow, "/edits/" + selected.size());
            selected.add(result.selected());
            flow = CheckedFlow.of(result.document(), catalog.snapshot(), SchemaChanges.NONE, Optional.of(flow.flow()));
            // After each, as a check fills in a class's property names, which a later edit could keep without the
            // class.
            requireAllowed(author, flow);
        }
        return new Edited(save(author, name, flow.document(), revision), selected);
    }

    /** Copies of copies double a draft's size or depth, so a short list of edits could make one that can't be loaded. */
    private static FlowEdit.Result applyWithinLimits(FlowEdit edit, CheckedFlow flow, String place) {
        try {
            FlowEdit.Result result = edit.apply(flow);
            if (depth(result.document()) > Json.MAX_DEPTH || Json.bytes(result.document()).length > MAX_EDITED_MB << 20)
                throw Failure.validation("After an edit, a draft can be at most %d MB and %d levels deep."
                        .formatted(MAX_EDITED_MB, Json.MAX_DEPTH));
            return result;
        } catch (Failure refused) {
            throw new Failure(refused.code(), List.of(new Problem(place, refused.getMessage())));
        }
    }

    private static int depth(JsonNode json) {
        return json.isContainer()
                ? 1 + json.valueStream().mapToInt(Drafts::depth).max().orElse(0)
                : 0;
    }

    public StoredFlow editable(User author, String name) {
        StoredFlow stored = get(author, name);
        if (!stored.isEditedBy(author))
            throw Failure.permission("Only an editor of the flow %s may do this.".formatted(name));
        return stored;
    }

    CheckedFlow read(StoredFlow stored, JsonNode document) {
        return CheckedFlow.of(document, catalog.snapshot(), SchemaChanges.NONE, Optional.of(stored.readDraft()));
    }

    CheckedFlow check(User caller, StoredFlow stored, JsonNode document) {
        CheckedFlow checked = read(stored, document);
        if (stored.isEditedBy(caller)) refusals(caller, checked);
        return checked;
    }

    List<Problem> refusals(User author, CheckedFlow checked) {
        return checked.refusalsFor(
                author,
                usable(),
                flow -> flowsWhere(heading -> heading.isEditedBy(author)).contains(flow));
    }

    /** For a definition from the past: its author may have lost a class or a secret since. */
    public void requireAllowed(User author, Flow flow) {
        requireAllowed(
                author,
                CheckedFlow.of(ShapeWriter.write(flow), catalog.snapshot(), SchemaChanges.NONE, Optional.empty()));
    }

    private void requireAllowed(User author, CheckedFlow checked) {
        List<Problem> refusals = refusals(author, checked);
        if (!refusals.isEmpty()) throw new Failure(Failure.PERMISSION, refusals);
    }
}
