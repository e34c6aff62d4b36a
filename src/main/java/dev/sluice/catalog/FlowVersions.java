package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.server.jooq.Tables.REPLACED_DRAFTS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** A flow's draft and its past versions, to look at or to run. */
@Service
public class FlowVersions {
    public record Publication(int version, String publishedBy, Instant publishedAt) {}

    public record ReplacedDraft(JsonNode flow, String replacedBy, Instant replacedAt) {}

    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;
    private final Users users;

    FlowVersions(Database database, Catalog catalog, Drafts drafts, Users users) {
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
        this.users = users;
    }

    /** A replay has no effects and reads no data, so it doesn't matter what its caller may use. The draft has no number. */
    public CatalogSnapshot.FlowVersion toReplay(User caller, String name, @Nullable Integer number) {
        StoredFlow stored = drafts.editable(caller, name);
        CheckedFlow checked = drafts.read(stored, version(caller, name, number));
        return runnable(stored, number, checked, checked.errors());
    }

    /** Throws if it has problems. The live version is refused only for errors, not for {@link CheckedFlow#mistakes}. */
    private CatalogSnapshot.FlowVersion runnable(StoredFlow stored, @Nullable Integer number, CheckedFlow checked) {
        boolean isServed = Optional.ofNullable(catalog.snapshot().flows().get(stored.name()))
                .filter(live ->
                        number != null ? number == live.number() : !stored.hasUnpublishedChanges(catalog.snapshot()))
                .isPresent();
        return runnable(stored, number, checked, isServed ? checked.errors() : checked.problems());
    }

    private static CatalogSnapshot.FlowVersion runnable(
            StoredFlow stored, @Nullable Integer number, CheckedFlow checked, List<Problem> problems) {
        if (problems.isEmpty())
            return new CatalogSnapshot.FlowVersion(stored.id(), requireNonNullElse(number, 0), checked.flow());
        if (number == null) throw new Failure(Failure.VALIDATION, problems);
        throw Failure.conflict("Version %d can't run as things are now. %s"
                .formatted(number, problems.getFirst().message()));
    }

    public CatalogSnapshot.FlowVersion toRun(User caller, String name, @Nullable Integer number) {
        if (number == null) return toRun(caller, name);
        StoredFlow stored = drafts.editable(caller, name);
        return runnable(stored, number, drafts.check(caller, stored, version(caller, name, number)));
    }

    /** One action that is not in the draft, as a version of that flow by itself. */
    public CatalogSnapshot.FlowVersion toTry(User caller, String name, JsonNode action) {
        StoredFlow stored = drafts.editable(caller, name);
        return runnable(
                stored,
                null,
                drafts.check(
                        caller,
                        stored,
                        Json.object()
                                .put("name", name)
                                .set("actions", Json.array().add(action))));
    }

    /** The draft as a version to run. It is checked for whoever runs it, as it is their grants that it will use. */
    public CatalogSnapshot.FlowVersion toRun(User caller, String name) {
        StoredFlow stored = drafts.editable(caller, name);
        CatalogSnapshot.FlowVersion draft = runnable(stored, null, drafts.check(caller, stored, stored.draft()));
        // A name may have come to mean something since it was saved, such as a class that its author may not use.
        User author = users.get(database.sql().fetchValue(FLOWS.DRAFTED_BY, FLOWS.ID.eq(stored.id())));
        if (!author.id().equals(caller.id()) && !author.isAdmin()) {
            drafts.refusals(author, drafts.read(stored, stored.draft())).stream()
                    .findFirst()
                    .ifPresent(refusal -> {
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
                .where(FLOW_VERSIONS.FLOW_ID.eq(drafts.get(caller, name).id()))
                .orderBy(FLOW_VERSIONS.VERSION.desc())
                .fetch(row ->
                        new Publication(row.value1(), row.value2(), row.value3().toInstant()));
    }

    /** The newest first, each under the flow's present name, so that it can become the draft again. */
    public List<ReplacedDraft> replacedDrafts(User caller, String name) {
        return SizedReads.fetch(
                database.sql(),
                DSL.selectFrom(REPLACED_DRAFTS)
                        .where(REPLACED_DRAFTS.FLOW_ID.eq(
                                drafts.get(caller, name).id()))
                        .orderBy(REPLACED_DRAFTS.REVISION.desc()),
                row -> new ReplacedDraft(
                        StoredDefinition.named(Database.json(row.getDraft()), name),
                        row.getReplacedBy(),
                        row.getReplacedAt().toInstant()));
    }

    /**
     * A version, under the flow's present name, so that it can become the draft again.
     *
     * @param number null for the draft, and 0 for what there was before the first version, which is missing
     */
    public JsonNode version(User caller, String name, @Nullable Integer number) {
        StoredFlow stored = drafts.get(caller, name);
        if (number == null) return stored.draft();
        if (number == 0) return MissingNode.getInstance();
        return StoredDefinition.named(catalog.version(stored.id(), number).document(), name);
    }
}
