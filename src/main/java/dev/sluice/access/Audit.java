package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.AUDIT;
import static dev.sluice.server.jooq.Tables.AUDIT_QUOTES;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AuditQuotesRecord;
import dev.sluice.server.jooq.tables.records.AuditRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The audit log: who changed access, what is published, or a run. An entry is never changed or deleted. */
@Service
public class Audit {
    public enum Action {
        SIGNIN_SUCCEEDED,
        SIGNIN_FAILED,
        USER_ADDED,
        USER_CHANGED,
        USER_DEACTIVATED,
        USER_REACTIVATED,
        USER_ERASED,
        PASSWORD_SET,
        KEY_CREATED,
        KEY_REVOKED,
        SETTINGS_CHANGED,
        ENV_SET,
        ENV_DELETED,
        SECRET_SET,
        SECRET_SHARED,
        SECRET_DELETED,
        SECRETS_ROTATED,
        CONNECTION_SET,
        CONNECTION_DELETED,
        ACCOUNT_CONNECTED,
        ACCOUNT_DISCONNECTED,
        CHANNEL_SET,
        CHANNEL_DELETED,
        FLOW_PUBLISHED,
        FLOW_PROMOTED,
        FLOW_SHARED,
        TOOLS_ALLOWED,
        FLOW_RETIRED,
        FLOW_DELETED,
        PROJECT_CHANGED,
        CLASS_CHANGED,
        CLASS_SHARED,
        CLASS_DELETED,
        MODEL_CHANGED,
        MODEL_DELETED,
        AUTOMATION_SET,
        APPROVAL_GIVEN,
        APPROVAL_DENIED,
        APPROVALS_LOWERED,
        INSTRUCTIONS_PROPOSED,
        SKILL_SET,
        SKILL_DELETED,
        MEMORY_REDACTED,
        RULE_SET,
        RULE_ACCEPTED,
        RULE_REJECTED,
        RULE_DELETED,
        ALLOWANCE_SET,
        ALLOWANCE_DELETED,
        RUN_COMMITTED,
        RUN_UNDONE,
        RUN_FORKED,
        RUN_REPEATED,
        RUN_CONTINUED,
        RUN_ERASED,
        BATCH_STARTED,
        BATCH_RETRIED,
        BATCH_CANCELLED,
        BATCH_COMMITTED,
        BATCH_UNDONE,
        BATCH_DELETED,
        TEST_KEPT,
        TEST_DELETED,
        TESTS_APPLIED,
        TESTS_OVERRIDDEN,
        CONVERSATION_ERASED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }

    public record Entry(UUID id, Instant at, String user, String action, String subject, String detail) {}

    private final Database database;

    Audit(Database database) {
        this.database = database;
    }

    /** Call this in the transaction of the audited change, so that neither exists without the other. */
    public static int add(DSLContext transaction, String user, Action action, Object subject, String detail) {
        return add(transaction, Ids.at(Ids.now()), user, action, subject, detail);
    }

    /** @param quote a run's data, which follows the detail until that run is erased or deleted. Empty for none */
    public static void addQuoting(
            DSLContext transaction, String user, Action action, UUID run, String detail, String quote) {
        UUID id = Ids.at(Ids.now());
        add(transaction, id, user, action, run, detail);
        if (!quote.isEmpty()) transaction.executeInsert(new AuditQuotesRecord(id, run, Texts.storable(quote)));
    }

    private static int add(DSLContext transaction, UUID id, String user, Action action, Object subject, String detail) {
        return transaction.executeInsert(new AuditRecord(
                id,
                Ids.timeOf(id).atOffset(ZoneOffset.UTC),
                user,
                action.toString(),
                subject.toString(),
                Texts.shorten(detail.replace('\0', ' '), 2_000)));
    }

    /** Formats a list for an entry's detail, as in "roles: a, b". */
    public static String listing(String name, List<String> words) {
        return name + ": " + (words.isEmpty() ? "none" : String.join(", ", words));
    }

    /**
     * Newest first.
     *
     * @param action an action's name or a prefix of one, such as secret. Empty for all
     * @param search part of the user, the subject or the detail
     */
    public Page<Entry> list(User caller, String action, String search, @Nullable String after, int limit) {
        caller.requireAdmin("read the audit log");
        if (search.length() > 200 || search.contains("\0"))
            throw Failure.validation("search can be at most 200 characters, and none of them NUL.");
        List<String> all = Stream.of(Action.values()).map(Action::toString).toList();
        List<String> actions =
                all.stream().filter(one -> one.startsWith(action)).toList();
        if (actions.isEmpty())
            throw Failure.validation("No action starts with %s. %s".formatted(Json.quoted(action), Texts.choices(all)));
        Field<String> detail = AUDIT.DETAIL.concat(DSL.coalesce(AUDIT_QUOTES.TEXT, ""));
        return Page.of(
                database.sql()
                        .select(AUDIT.ID, AUDIT.AT, AUDIT.USER_NAME, AUDIT.ACTION, AUDIT.SUBJECT, detail)
                        .from(AUDIT)
                        .leftJoin(AUDIT_QUOTES)
                        .on(AUDIT_QUOTES.AUDIT_ID.eq(AUDIT.ID))
                        .where(
                                action.isEmpty() ? DSL.noCondition() : AUDIT.ACTION.in(actions),
                                search.isEmpty()
                                        ? DSL.noCondition()
                                        : DSL.or(Stream.of(AUDIT.USER_NAME, AUDIT.SUBJECT, detail)
                                                .map(field -> field.containsIgnoreCase(search))
                                                .toList()),
                                after == null ? DSL.noCondition() : AUDIT.ID.lt(Page.id(after)))
                        .orderBy(AUDIT.ID.desc())
                        .limit(limit + 1)
                        .fetch(row -> new Entry(
                                row.value1(),
                                row.value2().toInstant(),
                                row.value3(),
                                row.value4(),
                                row.value5(),
                                row.value6())),
                limit,
                entry -> entry.id().toString());
    }
}
