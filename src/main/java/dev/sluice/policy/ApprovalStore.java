package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.ApprovalsRecord;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Stores a run's approval questions, notifies the approvers, and gives the run their answers. */
@Component
public class ApprovalStore {
    /**
     * A question, with the run that asks it. This is a stored format: add to it, and change nothing.
     *
     * @param confidential its run is someone's own chat, so the audit log doesn't get its values
     */
    public record StoredQuestion(
            String flow,
            String action,
            String user,
            Instant askedAt,
            ApprovalQuestion question,
            boolean rehearsal,
            boolean confidential) {}

    private static final int MAX_QUOTED = 300;

    private final Notifications notifications;
    private final Users users;

    ApprovalStore(Notifications notifications, Users users) {
        this.users = users;
        this.notifications = notifications;
    }

    /**
     * @param conversation set if the caller is in a chat, where they see the question and need no notification
     * @param batch set if the run is a row of one
     */
    public void add(
            DSLContext transaction,
            UUID id,
            UUID run,
            User caller,
            @Nullable UUID conversation,
            @Nullable UUID batch,
            StoredQuestion filed,
            Instant until) {
        List<String> approvers = filed.question().approvers();
        transaction.executeInsert(new ApprovalsRecord(
                id,
                run,
                caller.id(),
                conversation,
                approvers.toArray(String[]::new),
                until.atOffset(ZoneOffset.UTC),
                Database.json(filed),
                null,
                false));
        List<User> told = !approvers.isEmpty()
                ? approvers(transaction, approvers, caller)
                : conversation == null ? List.of(caller) : List.of();
        ApprovalQuestion question = filed.question();
        if (batch != null) {
            notifications.addOnce(
                    transaction,
                    told,
                    "Approvals needed: " + Texts.shorten(question.label(), 100),
                    "Rows of a batch of %s / %s are waiting for answers. More may follow, and you are told only this once."
                            .formatted(filed.flow(), filed.action()),
                    "approvals?batch=" + batch);
            return;
        }
        String waits = "A %s of %s / %s is waiting for an answer."
                .formatted(filed.rehearsal() ? "rehearsal" : "run", filed.flow(), filed.action());
        // The message holds data, so mail gets only the builder's own words of it.
        notifications.add(
                transaction,
                told,
                "Approval needed: " + Texts.shorten(question.label(), 100),
                quoting(requireNonNullElse(question.wording(), question.label())) + waits,
                linkTo(id),
                new Notifications.Detail(
                        id,
                        "%s%sAsked for %s in %s / %s."
                                .formatted(
                                        quoting(question.message()),
                                        question.tool() == null
                                                        || question.input().isEmpty()
                                                ? ""
                                                : Texts.storable(Texts.shorten(Json.text(question.input()), MAX_QUOTED))
                                                        + " ",
                                        Texts.storable(filed.user()),
                                        filed.flow(),
                                        filed.action())));
    }

    private static String quoting(String words) {
        return "“%s” ".formatted(Texts.storable(Texts.shorten(words.strip(), MAX_QUOTED)));
    }

    /** @param why may quote data, so it is not mailed */
    public void tellOfRefusedEdit(DSLContext transaction, UUID run, String approver, String label, String why) {
        String text =
                "You approved it with changes, and it was refused as you changed it. The agent is told why, and may ask again.";
        notifications.add(
                transaction,
                transaction
                        .select(USERS.ID)
                        .from(USERS)
                        .where(USERS.NAME.eq(approver))
                        .fetch(row -> users.get(row.value1())),
                "Not carried out: " + Texts.shorten(label, 100),
                text,
                "approvals",
                // Any of the run's will do, as they are deleted together. A fork has none of those that it has copied.
                transaction
                        .select(APPROVALS.ID)
                        .from(APPROVALS)
                        .where(APPROVALS.RUN_ID.eq(run))
                        .limit(1)
                        .fetchOptional(row -> new Notifications.Detail(row.value1(), quoting(why) + text))
                        .orElse(null));
    }

    public static StoredQuestion read(ApprovalsRecord row) {
        return Json.read(row.getQuestion().data().getBytes(UTF_8), StoredQuestion.class);
    }

    public static String linkTo(UUID approval) {
        return "approvals?id=" + approval;
    }

    /** The users other than the caller who have one of the roles or, without any, the admins. */
    private static List<User> approvers(DSLContext sql, List<String> roles, User caller) {
        UnaryOperator<List<User>> others = all ->
                all.stream().filter(user -> !user.id().equals(caller.id())).toList();
        List<User> holders = others.apply(Users.withAny(sql, roles));
        return holders.isEmpty() ? others.apply(Users.admins(sql)) : holders;
    }

    /** Whether it has been answered, or its time is up. */
    public static boolean hasAnswerTo(DSLContext sql, UUID id) {
        return sql.fetchExists(
                APPROVALS,
                APPROVALS.ID.eq(id),
                APPROVALS.ANSWER.isNotNull().or(APPROVALS.EXPIRES_AT.le(OffsetDateTime.now(ZoneOffset.UTC))));
    }

    /** Once it {@linkplain #hasAnswerTo has an answer}. A question whose time is up gets one here, so that none can come after. */
    public static ApprovalDecision take(DSLContext transaction, UUID id) {
        return transaction
                .update(APPROVALS)
                .set(
                        APPROVALS.ANSWER,
                        DSL.coalesce(
                                APPROVALS.ANSWER,
                                Database.json(ApprovalDecision.unanswered("Nobody answered in time."))))
                .set(APPROVALS.TAKEN, true)
                .where(APPROVALS.ID.eq(id))
                .returning(APPROVALS.ANSWER)
                .fetchSingle(row -> Json.MAPPER.readValue(row.getAnswer().data(), ApprovalDecision.class));
    }

    /** Whether an answer has come that the run has not seen. */
    public static boolean hasUnreadAnswerFor(DSLContext sql, UUID run) {
        return sql.fetchExists(
                APPROVALS, APPROVALS.RUN_ID.eq(run), APPROVALS.ANSWER.isNotNull(), APPROVALS.TAKEN.isFalse());
    }
}
