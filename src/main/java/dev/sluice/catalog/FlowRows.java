package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.REPLACED_DRAFTS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.FlowsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.MemoryBudget;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;

/** The table of flows, with no regard to who asks. */
public final class FlowRows {
    private static final int MAX_REPLACED_DRAFTS = 20;

    private FlowRows() {}

    public static UUID idOf(DSLContext sql, String name) {
        return Optional.of(name)
                .filter(Names::isName)
                .flatMap(_ -> sql.select(FLOWS.ID)
                        .from(FLOWS)
                        .where(FLOWS.NAME.eq(name))
                        .fetchOptional(FLOWS.ID))
                .orElseThrow(() -> Failure.notFound("flow", name));
    }

    /** All of a project's flows, or a refusal: a bundle made of only some would retire the others. */
    public static List<StoredFlow> ofProject(DSLContext sql, User caller, String project) {
        List<StoredFlow> flows = Names.isName(project)
                ? SizedReads.fetch(
                        sql,
                        DSL.selectFrom(FLOWS).where(FLOWS.PROJECT.eq(project)).orderBy(FLOWS.NAME.collate("C")),
                        StoredFlow::of)
                : List.of();
        if (flows.stream().noneMatch(flow -> flow.isOpenTo(caller))) throw Failure.notFound("project", project);
        if (!flows.stream().allMatch(flow -> flow.isOpenTo(caller)))
            throw Failure.permission("This takes the right to open every flow of the project %s.".formatted(project));
        return flows;
    }

    public static void requireFree(String name, Stream<String> others) {
        if (others.map(Texts::fold).anyMatch(Texts.fold(name)::equals))
            throw Failure.conflict("There is already a flow called %s.".formatted(name));
    }

    /** Publishing has all drafts in memory, and a server all published flows. So both are limited by its heap. */
    public static void requireRoom(DSLContext transaction) {
        requireRoom(transaction, List.of(), 0);
    }

    /** @param added the bytes of flows that will take the place of those that are named */
    public static void requireRoom(DSLContext transaction, List<String> replaced, long added) {
        long most = MemoryBudget.HEAP.capacity() / 40;
        long bytes = transaction
                .fetchSingle("""
                select coalesce(sum(bytes), 0) from (
                    select greatest(octet_length(draft::text), octet_length(definition::text)) bytes
                    from flows f left join flow_versions v on (v.flow_id, v.version) = (f.id, f.version) where f.name <> all(?)

                    union all select octet_length(definition::text) from classes
                    union all select octet_length(definition::text) from models) each""", (Object) replaced.toArray(String[]::new))
                .get(0, Long.class);
        if (bytes + added > most)
            throw Failure.limit(
                    "With this server's memory, all flows, classes and models together can be at most %s of JSON. Delete some, or give it more heap."
                            .formatted(Texts.bytes(most)));
    }

    public static Failure stale() {
        return new Failure(
                Failure.CONFLICT,
                List.of(new Problem(
                        "",
                        "The draft has been changed elsewhere. Load it again to see those changes.",
                        Problem.Code.STALE)));
    }

    public static int insert(DSLContext sql, User author, JsonNode document) {
        return sql.insertInto(FLOWS)
                .set(columns(author, document, true))
                .set(FLOWS.ID, UUID.randomUUID())
                .set(FLOWS.OWNERS, new UUID[] {author.id()})
                .set(FLOWS.REVISION, 1)
                .execute();
    }

    /** So that a bundle loses nobody's work. */
    public static void keepReplaced(DSLContext sql, User author, StoredFlow stored) {
        sql.insertInto(REPLACED_DRAFTS)
                .set(REPLACED_DRAFTS.FLOW_ID, stored.id())
                .set(REPLACED_DRAFTS.REVISION, stored.revision())
                .set(REPLACED_DRAFTS.DRAFT, Database.json(stored.draft()))
                .set(REPLACED_DRAFTS.REPLACED_BY, author.name())
                .execute();
        Condition own = REPLACED_DRAFTS.FLOW_ID.eq(stored.id());
        sql.deleteFrom(REPLACED_DRAFTS)
                .where(
                        own,
                        REPLACED_DRAFTS.REVISION.in(DSL.select(REPLACED_DRAFTS.REVISION)
                                .from(REPLACED_DRAFTS)
                                .where(own)
                                .orderBy(REPLACED_DRAFTS.REVISION.desc())
                                .offset(MAX_REPLACED_DRAFTS)))
                .execute();
    }

    public static StoredFlow update(DSLContext sql, User author, StoredFlow stored, JsonNode document) {
        return update(sql, author, stored, columns(author, document, stored.version() == null));
    }

    /** For a draft that only follows a change elsewhere, and so is still the work of whoever last edited it. */
    public static void follow(DSLContext sql, User author, StoredFlow stored, JsonNode document) {
        FlowsRecord columns = columns(author, document, stored.version() == null);
        columns.reset(FLOWS.DRAFTED_BY);
        update(sql, author, stored, columns);
    }

    private static StoredFlow update(DSLContext sql, User author, StoredFlow stored, FlowsRecord columns) {
        StoredFlow saved = sql.update(FLOWS)
                .set(columns)
                .set(FLOWS.REVISION, stored.revision() + 1)
                .where(FLOWS.ID.eq(stored.id()), FLOWS.REVISION.eq(stored.revision()))
                .returning()
                .fetchOptional(StoredFlow::of)
                .orElseThrow(FlowRows::stale);
        Sharing.audit(sql, author, Audit.Action.FLOW_SHARED, saved.name(), stored, saved.editors(), saved.viewers());
        return saved;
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
