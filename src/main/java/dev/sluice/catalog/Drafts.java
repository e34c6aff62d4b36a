package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.FLOWS;
import static dev.sluice.store.jooq.Tables.FLOW_VERSIONS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.Shared;
import dev.sluice.access.Usable;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.Renames;
import dev.sluice.flow.edit.Renaming;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.FlowsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Flows as their editors work on them. A draft is saved whatever is wrong with it, and must be right only to run. But it
 * never has what its author may not use, or the next admin to press Run would use that for them.
 */
@Service
public class Drafts {
    public record Draft(StoredFlow stored, CheckedFlow checked) {}

    public record Heading(String name, List<UUID> owners, List<String> editors, List<String> viewers)
            implements Shared {}

    public record Publication(int version, String publishedBy, Instant publishedAt) {}

    private final Database database;
    private final Catalog catalog;

    private final Users users;

    Drafts(Database database, Catalog catalog, Users users) {
        this.users = users;
        this.database = database;
        this.catalog = catalog;
    }

    public Usable usable() {
        return Usable.in(database.sql());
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
        CheckedFlow checked = CheckedFlow.of(document, catalog.library(), Renames.NONE, Optional.empty());
        requireAllowed(author, checked);
        database.transaction(sql -> {
            Database.lockCatalog(sql);
            if (sql.fetchValues(DSL.select(FLOWS.NAME).from(FLOWS)).stream()
                    .anyMatch(other -> Texts.fold(other).equals(Texts.fold(name)))) {
                throw Failure.conflict("There is already a flow called %s.".formatted(name));
            }
            return insert(sql, author, checked.document());
        });
        return open(author, name);
    }

    /** @param revision the one that the edit started from */
    public Draft save(User author, String name, JsonNode document, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw stale();
        if (!document.path("name").stringValue("").equals(name)) {
            throw new Failure(
                    Failure.VALIDATION,
                    List.of(
                            new Problem(
                                    "/name",
                                    "A draft keeps its flow's name. To rename the flow, PATCH it or apply it with renamedFrom.")));
        }
        CheckedFlow checked = read(stored, document);
        requireAllowed(author, checked);
        return new Draft(database.transaction(sql -> update(sql, author, stored, checked.document())), checked);
    }

    /** @param place that of a name in the draft, such as /actions/0/params/1/name */
    public Draft rename(User author, String name, String place, String to, int revision) {
        StoredFlow stored = editable(author, name);
        if (stored.revision() != revision) throw stale();
        return save(author, name, Renaming.of(check(author, stored, stored.draft()), place, to), revision);
    }

    /** The draft as a bundle that can be applied elsewhere. */
    public JsonNode export(User caller, String name) {
        return withTests(
                caller,
                Needs.bundle(caller, get(caller, name), catalog.library(), flowsWhere(flow -> flow.isOpenTo(caller))));
    }

    /** All that is published, as far as the caller may open it. */
    public JsonNode exportPublished(User caller) {
        return withTests(caller, catalog.export(caller, flowsWhere(flow -> flow.isOpenTo(caller))));
    }

    private JsonNode withTests(User caller, JsonNode bundle) {
        return KeptTests.addTo(
                bundle,
                headings().entrySet().stream()
                        .filter(flow -> flow.getValue().isEditedBy(caller))
                        .collect(Collectors.toMap(flow -> flow.getValue().name(), Map.Entry::getKey)),
                database.sql());
    }

    /** A replay reaches nothing, so it doesn't matter what its caller may use. The draft has no number. */
    public Library.Version toReplay(User caller, String name, @Nullable Integer number) {
        StoredFlow stored = editable(caller, name);
        return sound(stored, number, read(stored, version(caller, name, number)));
    }

    private static Library.Version sound(StoredFlow stored, @Nullable Integer number, CheckedFlow checked) {
        if (checked.problems().isEmpty())
            return new Library.Version(stored.id(), requireNonNullElse(number, 0), checked.flow());
        if (number == null) throw new Failure(Failure.VALIDATION, checked.problems());
        throw Failure.conflict("Version %d can't run as things are now. %s"
                .formatted(number, checked.problems().getFirst().message()));
    }

    public Library.Version toRun(User caller, String name, @Nullable Integer number) {
        if (number == null) return toRun(caller, name);
        StoredFlow stored = editable(caller, name);
        return sound(stored, number, check(caller, stored, version(caller, name, number)));
    }

    /** One action that is not in the draft, as a version of that flow by itself. */
    public Library.Version toTry(User caller, String name, JsonNode action) {
        StoredFlow stored = editable(caller, name);
        return sound(
                stored,
                null,
                check(
                        caller,
                        stored,
                        Json.object()
                                .put("name", name)
                                .set("actions", Json.array().add(action))));
    }

    /** The draft as a version to run. It is checked for whoever runs it, as it is their grants that it will use. */
    public Library.Version toRun(User caller, String name) {
        StoredFlow stored = editable(caller, name);
        Library.Version draft = sound(stored, null, check(caller, stored, stored.draft()));
        // A name may have come to mean something since it was saved, such as a class that its author may not use.
        User author = users.get(database.sql().fetchValue(FLOWS.DRAFTED_BY, FLOWS.ID.eq(stored.id())));
        if (!author.id().equals(caller.id()) && !author.isAdmin()) {
            refusals(author, read(stored, stored.draft())).stream().findFirst().ifPresent(refusal -> {
                throw Failure.permission(
                        "%s saved this draft, and may not use all that it names. To take it over, edit it. %s"
                                .formatted(author.name(), refusal.message()));
            });
        }
        return draft;
    }

    public List<Publication> history(User caller, String name) {
        return database.sql()
                .select(FLOW_VERSIONS.VERSION, FLOW_VERSIONS.PUBLISHED_BY, FLOW_VERSIONS.PUBLISHED_AT)
                .from(FLOW_VERSIONS)
                .where(FLOW_VERSIONS.FLOW_ID.eq(get(caller, name).id()))
                .orderBy(FLOW_VERSIONS.VERSION.desc())
                .fetch(row ->
                        new Publication(row.value1(), row.value2(), row.value3().toInstant()));
    }

    /**
     * A version, under the flow's present name, so that it can become the draft again.
     *
     * @param number null for the draft, and 0 for what there was before the first version, which is missing
     */
    public JsonNode version(User caller, String name, @Nullable Integer number) {
        StoredFlow stored = get(caller, name);
        if (number == null) return stored.draft();
        if (number == 0) return MissingNode.getInstance();
        return ShapeWriter.write(catalog.version(stored.id(), number).flow())
                .asObject()
                .put("name", name);
    }

    public StoredFlow editable(User author, String name) {
        StoredFlow stored = get(author, name);
        if (!stored.isEditedBy(author))
            throw Failure.permission("Only an editor of the flow %s may do this.".formatted(name));
        return stored;
    }

    private CheckedFlow read(StoredFlow stored, JsonNode document) {
        return CheckedFlow.of(document, catalog.library(), Renames.NONE, Optional.of(stored.readDraft()));
    }

    private CheckedFlow check(User caller, StoredFlow stored, JsonNode document) {
        CheckedFlow checked = read(stored, document);
        if (stored.isEditedBy(caller)) refusals(caller, checked);
        return checked;
    }

    private List<Problem> refusals(User author, CheckedFlow checked) {
        return checked.refusalsFor(
                author,
                usable(),
                flow -> flowsWhere(heading -> heading.isEditedBy(author)).contains(flow));
    }

    /** For a definition from the past: its author may have lost a class or a secret since. */
    public void requireAllowed(User author, Flow flow) {
        requireAllowed(
                author, CheckedFlow.of(ShapeWriter.write(flow), catalog.library(), Renames.NONE, Optional.empty()));
    }

    private void requireAllowed(User author, CheckedFlow checked) {
        List<Problem> refusals = refusals(author, checked);
        if (!refusals.isEmpty()) throw new Failure(Failure.PERMISSION, refusals);
    }

    /** Whoever's it is. */
    public static UUID idOf(DSLContext sql, String name) {
        return Optional.of(name)
                .filter(Names::isName)
                .flatMap(_ -> sql.select(FLOWS.ID)
                        .from(FLOWS)
                        .where(FLOWS.NAME.eq(name))
                        .fetchOptional(FLOWS.ID))
                .orElseThrow(() -> Failure.notFound("flow", name));
    }

    static Failure stale() {
        return Failure.conflict("The draft has been changed elsewhere. Load it again to see those changes.");
    }

    static int insert(DSLContext sql, User author, JsonNode document) {
        return sql.insertInto(FLOWS)
                .set(columns(author, document, true))
                .set(FLOWS.ID, UUID.randomUUID())
                .set(FLOWS.OWNERS, new UUID[] {author.id()})
                .set(FLOWS.REVISION, 1)
                .execute();
    }

    static StoredFlow update(DSLContext sql, User author, StoredFlow stored, JsonNode document) {
        StoredFlow saved = sql.update(FLOWS)
                .set(columns(author, document, stored.version() == null))
                .set(FLOWS.REVISION, stored.revision() + 1)
                .where(FLOWS.ID.eq(stored.id()), FLOWS.REVISION.eq(stored.revision()))
                .returning()
                .fetchOptional(StoredFlow::of)
                .orElseThrow(Drafts::stale);
        noteSharing(sql, author, Audit.Action.FLOW_SHARED, saved.name(), stored, saved.editors(), saved.viewers());
        return saved;
    }

    /** Tells the audit log, if these roles are others than it had. */
    static void noteSharing(
            DSLContext sql,
            User author,
            Audit.Action action,
            String name,
            @Nullable Shared before,
            List<String> editors,
            List<String> viewers) {
        String now = Sharing.describe(editors, viewers);
        if (!now.equals(
                before == null
                        ? Sharing.describe(List.of(), List.of())
                        : Sharing.describe(before.editors(), before.viewers())))
            Audit.add(sql, author.name(), action, name, now);
    }

    private static FlowsRecord columns(User author, JsonNode document, boolean withSharing) {
        var row = FLOWS.newRecord();
        row.setDraftedBy(author.id());
        row.setName(document.path("name").stringValue());
        row.setDraft(Database.json(document));
        row.setUpdatedAt(OffsetDateTime.now(ZoneOffset.UTC));
        if (withSharing) {
            row.setEditors(roles(document.path("editors")));
            row.setViewers(roles(document.path("viewers")));
        }
        return row;
    }

    private static String[] roles(JsonNode list) {
        return list.valueStream()
                .flatMap(role -> role.stringValueOpt().stream())
                .toArray(String[]::new);
    }
}
