package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.Audit;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Change;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.flow.provenance.UnvouchedValue;
import dev.sluice.notification.Notifications;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.ApprovalsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The questions that are waiting for someone, and their answers. */
@Service
public class Approvals {
    private static final int MAX_COMMENT = 2_000;

    /**
     * @param approvers none, where it is the caller's own to decide
     * @param stale set if its changes can't be saved any more, and says why
     */
    public record Waiting(
            UUID id,
            UUID run,
            String flow,
            String action,
            String user,
            String label,
            String message,
            @Nullable String tool,
            JsonNode input,
            JsonNode pinned,
            List<Change> changes,
            List<UnvouchedValue> unvouched,
            List<EditableValue> editable,
            List<String> approvers,
            Instant askedAt,
            Instant expiresAt,
            boolean rehearsal,
            @Nullable String stale) {
        /** Whether a plain yes is not enough. */
        public boolean needsValues() {
            return changes.isEmpty()
                    && editable.stream().anyMatch(one -> one.required() && Json.isAbsent(input.path(one.name())));
        }
    }

    /** @param stale as for the question */
    public record Answered(
            boolean approved,
            String by,
            @Nullable String comment,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String stale) {}

    public record Answer(
            boolean approve,

            @Help("With a no, the agent reads it.") @Nullable
            String comment,

            @Help("With a yes, new values for what is editable. For changes to data, they go under each row's id.")
            @Nullable
            JsonNode values) {}

    private final Catalog catalog;
    private final Database database;
    private final Cluster cluster;

    private final StaleApprovals stale;

    Approvals(Database database, Cluster cluster, Catalog catalog, StaleApprovals stale) {
        this.catalog = catalog;
        this.stale = stale;
        this.database = database;
        this.cluster = cluster;
    }

    private static Condition isOpen() {
        return isUnanswered()
                .andNotExists(DSL.selectOne().from(USERS).where(USERS.ACTIVE.isFalse(), isAskedFor(USERS.ID)));
    }

    /** A guest's question is also that of the service account that they come through. */
    static Condition isAskedFor(Field<UUID> user) {
        return APPROVALS
                .CALLER
                .eq(user)
                .orExists(DSL.selectOne().from(RUNS).where(RUNS.ID.eq(APPROVALS.RUN_ID), RUNS.USER_ID.eq(user)));
    }

    static Condition isUnanswered() {
        return APPROVALS
                .ANSWER
                .isNull()
                .and(APPROVALS.EXPIRES_AT.gt(OffsetDateTime.now(ZoneOffset.UTC)))
                .andExists(DSL.selectOne()
                        .from(RUNS)
                        .where(RUNS.ID.eq(APPROVALS.RUN_ID), RunRows.UNDER_WAY, RUNS.CANCEL_REQUESTED.isFalse()));
    }

    /** Those of the oldest runs first. */
    public Page<Waiting> list(Approver approver, @Nullable String after, int limit) {
        return Page.of(
                find(approver, after == null ? DSL.noCondition() : APPROVALS.ID.gt(Page.id(after)), limit + 1),
                limit,
                one -> one.id().toString());
    }

    public Optional<Waiting> find(Approver approver, UUID id) {
        return find(approver, APPROVALS.ID.eq(id), 1).stream().findFirst();
    }

    private List<Waiting> find(Approver approver, Condition which, int limit) {
        return SizedReads.fetch(
                database.sql(),
                DSL.selectFrom(APPROVALS)
                        .where(isOpen(), approver.mayAnswer(), which)
                        .orderBy(APPROVALS.ID)
                        .limit(limit),
                row -> waiting(row, stale::reason));
    }

    public int count(Approver approver) {
        return database.sql().fetchCount(APPROVALS, isOpen(), approver.mayAnswer());
    }

    static Waiting waiting(ApprovalsRecord row) {
        return waiting(row, _ -> Optional.empty());
    }

    private static Waiting waiting(
            ApprovalsRecord row, Function<ApprovalStore.StoredQuestion, Optional<String>> stale) {
        ApprovalStore.StoredQuestion filed = ApprovalStore.read(row);
        ApprovalQuestion question = filed.question();
        return new Waiting(
                row.getId(),
                row.getRunId(),
                filed.flow(),
                filed.action(),
                filed.user(),
                question.label(),
                question.message(),
                question.tool(),
                question.input(),
                question.pinned(),
                question.changes(),
                question.unvouched(),
                question.editable(),
                question.approvers(),
                filed.askedAt(),
                row.getExpiresAt().toInstant(),
                filed.rehearsal(),
                stale.apply(filed).orElse(null));
    }

    /** Those of these questions that are no longer waiting, each with what came of it. */
    public Map<UUID, Optional<ApprovalDecision>> closedAmong(Set<UUID> ids) {
        Map<UUID, Optional<ApprovalDecision>> closed = new HashMap<>();
        ids.forEach(id -> closed.put(id, Optional.empty()));
        Field<Boolean> isOpen = DSL.field(isOpen());
        for (var row : database.sql()
                .select(APPROVALS.ID, APPROVALS.ANSWER, isOpen)
                .from(APPROVALS)
                .where(APPROVALS.ID.eq(DSL.any(ids.toArray(UUID[]::new))))) {
            if (row.value3()) closed.remove(row.value1());
            else if (row.value2() != null)
                closed.put(
                        row.value1(),
                        Optional.of(Json.MAPPER.readValue(row.value2().data(), ApprovalDecision.class)));
        }
        return closed;
    }

    /** Without regard to who may see it. */
    public Optional<UUID> conversationOf(UUID id) {
        return database.sql()
                .select(APPROVALS.CONVERSATION)
                .from(APPROVALS)
                .where(APPROVALS.ID.eq(id))
                .fetchOptional(APPROVALS.CONVERSATION);
    }

    public Answered answer(Approver approver, UUID id, Answer answer) {
        String comment = requireNonNullElse(answer.comment(), "").strip();
        if (comment.length() > MAX_COMMENT)
            throw Failure.validationAt(
                    "/comment", "A comment can be at most %s.".formatted(Texts.count(MAX_COMMENT, "character")));
        ApprovalsRecord row = database.sql()
                .fetchOptional(APPROVALS, APPROVALS.ID.eq(id), approver.mayAnswer())
                .orElseThrow(() -> Failure.notFound("approval for you", id));
        if (row.getAnswer() != null) throw noLongerWaiting();
        // Before the answer, after which the run's own save would look like someone else's.
        Waiting asked = waiting(row, stale::reason);
        ApprovalEdits edits = answer.approve()
                ? ApprovalEdits.of(asked, answer.values(), catalog.snapshot().schema())
                : new ApprovalEdits(List.of());
        var decision = new ApprovalDecision(
                answer.approve(), approver.name(), comment.isEmpty() ? null : comment, edits.values());
        return cluster.change(Cluster.Topic.ANSWERS, sql -> {
            // A server that is letting go of the run either sees this answer, or has let go by the time the task is
            // added.
            sql.selectOne()
                    .from(RUNS)
                    .where(RUNS.ID.eq(asked.run()))
                    .forNoKeyUpdate()
                    .execute();
            if (sql.update(APPROVALS)
                            .set(APPROVALS.ANSWER, Database.json(decision))
                            .where(APPROVALS.ID.eq(id), isOpen())
                            .execute()
                    == 0) throw noLongerWaiting();
            Notifications.markDealtWith(sql, ApprovalStore.linkTo(id), asked.askedAt());
            RunTasks.add(sql, RUNS.ID.eq(asked.run()), Instant.now(), RunTasks.Lane.NORMAL);
            Audit.addQuoting(
                    sql,
                    approver.name(),
                    answer.approve() ? Audit.Action.APPROVAL_GIVEN : Audit.Action.APPROVAL_DENIED,
                    asked.run(),
                    "%s in %s / %s%s"
                            .formatted(
                                    requireNonNullElse(asked.tool(), "an approval node"),
                                    asked.flow(),
                                    asked.action(),
                                    edits.names()),
                    ApprovalStore.read(row).confidential() ? "" : edits.beforeAndAfter());
            return new Answered(decision.approved(), approver.name(), decision.comment(), asked.stale());
        });
    }

    private static Failure noLongerWaiting() {
        return Failure.conflict(
                "This is no longer waiting: it has been answered, its time is up, or its run has ended.");
    }
}
