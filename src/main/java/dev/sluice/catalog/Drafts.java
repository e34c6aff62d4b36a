package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.FLOWS;

import dev.sluice.access.Shareable;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.flow.Flow;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.edit.Renaming;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.ShapeWriter;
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
    public record Draft(StoredFlow stored, CheckedFlow checked) {}

    public record Heading(String name, List<UUID> owners, List<String> editors, List<String> viewers)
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
        return database.sql().selectFrom(FLOWS).orderBy(DSL.lower(FLOWS.NAME)).fetch(StoredFlow::of).stream()
                .filter(flow -> flow.isOpenTo(caller))
                .toList();
    }

    /** Every flow, by its id, for deciding who sees its runs. */
    public Map<UUID, Heading> headings() {
        return database.sql()
                .select(FLOWS.ID, FLOWS.NAME, FLOWS.OWNERS, FLOWS.EDITORS, FLOWS.VIEWERS)
                .from(FLOWS)
                .fetchMap(
                        FLOWS.ID,
                        row -> new Heading(
                                row.value2(), List.of(row.value3()), List.of(row.value4()), List.of(row.value5())));
    }

    public Set<UUID> flowsWhere(Predicate<Heading> wanted) {
        return headings().entrySet().stream()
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
            return FlowRows.insert(sql, author, checked.document());
        });
        return open(author, name);
    }

    /** @param revision the one that the edit started from */
    public Draft save(User author, String name, JsonNode document, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw FlowRows.stale();
        if (!document.path("name").stringValue("").equals(name)) {
            throw new Failure(
                    Failure.VALIDATION,
                    List.of(
                            new Problem(
                                    "/name",
                                    "A draft keeps its flow's name. To rename the flow, PATCH it or apply it with renamedFrom.")));
        }
        CheckedFlow checked = read(stored, TriggerIds.fill(document, stored.versions(catalog.snapshot())));
        requireAllowed(author, checked);
        return new Draft(
                database.transaction(sql -> FlowRows.update(sql, author, stored, checked.document())), checked);
    }

    /** @param place that of a name in the draft, such as /actions/0/params/1/name */
    public Draft rename(User author, String name, String place, String to, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw FlowRows.stale();
        return save(author, name, Renaming.of(check(author, stored, stored.draft()), place, to), revision);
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
