package dev.sluice.notification;

import static dev.sluice.server.jooq.Tables.NOTIFICATIONS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.outbound.Email;
import dev.sluice.outbound.Mail;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.server.jooq.tables.records.NotificationsRecord;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Users' notifications. Each is also mailed, at least once, if its user has an email address. */
@Service
public class Notifications {
    private static final Duration MAIL_AGAIN = Duration.ofMinutes(5);
    private static final Duration MAIL_FOR = Duration.ofDays(1);
    private static final Duration KEPT = Duration.ofDays(90);

    /** Words that the app shows in place of a notification's text. They are never mailed, and are deleted with that approval. */
    public record Detail(UUID approval, String text) {}

    private final Database database;
    private final Users users;
    private final Mail mail;
    private final @Nullable String publicUrl;

    Notifications(Database database, Users users, Mail mail, Settings settings, PeriodicTasks periodicTasks) {
        this.database = database;
        this.users = users;
        this.mail = mail;
        publicUrl = settings.publicUrl();
        if (mail.isSetUp()) periodicTasks.every(Duration.ofSeconds(2), "mail a notification", this::mailDue);
        periodicTasks.every(
                Duration.ofHours(1),
                "delete old notifications",
                () -> database.sql()
                        .deleteFrom(NOTIFICATIONS)
                        .where(NOTIFICATIONS.ID.lt(Ids.firstAt(Instant.now().minus(KEPT))))
                        .execute());
    }

    /** For a problem that every server finds at every start. An admin who already has this notification doesn't get another. */
    public void tellAdminsOnce(String title, String text, String link) {
        String words = Texts.shorten(text.replace('\0', ' '), 2_000);
        database.transaction(sql -> {
            sql.execute("select pg_advisory_xact_lock(hashtext('notification'), hashtext(?))", title);
            Set<UUID> told = sql.select(NOTIFICATIONS.USER_ID)
                    .from(NOTIFICATIONS)
                    .where(NOTIFICATIONS.TITLE.eq(title), NOTIFICATIONS.TEXT.eq(words))
                    .fetchSet(NOTIFICATIONS.USER_ID);
            add(
                    sql,
                    Users.admins(sql).stream()
                            .filter(admin -> !told.contains(admin.id()))
                            .toList(),
                    title,
                    words,
                    link);
            return told;
        });
    }

    /** Leaves out those who have a notification with that link already. */
    public void addOnce(DSLContext transaction, List<User> to, String title, String text, String link) {
        transaction.execute("select pg_advisory_xact_lock(hashtext('notification'), hashtext(?))", link);
        add(
                transaction,
                to.stream()
                        .filter(user -> !transaction.fetchExists(
                                NOTIFICATIONS, NOTIFICATIONS.USER_ID.eq(user.id()), NOTIFICATIONS.LINK.eq(link)))
                        .toList(),
                title,
                text,
                link);
    }

    /** The notifications are stored, and mailed, only if the transaction commits. */
    public void add(DSLContext transaction, List<User> to, String title, String text, String link) {
        add(transaction, to, title, text, link, null);
    }

    public void add(
            DSLContext transaction, List<User> to, String title, String text, String link, @Nullable Detail detail) {
        Instant now = Ids.now();
        OffsetDateTime at = now.atOffset(ZoneOffset.UTC);
        transaction
                .batchInsert(to.stream()
                        .map(user -> new NotificationsRecord(
                                Ids.at(now),
                                user.id(),
                                at,
                                title.replace('\0', ' '),
                                Texts.shorten(text.replace('\0', ' '), 2_000),
                                link,
                                false,
                                mail.isSetUp() && !mail.isOff() && user.email() != null ? at : null,
                                detail == null ? null : detail.text(),
                                detail == null ? null : detail.approval()))
                        .toList())
                .execute();
    }

    /** Newest first. */
    public Page<Notification> list(User caller, @Nullable String after, int limit) {
        return Page.of(
                database.sql()
                        .selectFrom(NOTIFICATIONS)
                        .where(
                                NOTIFICATIONS.USER_ID.eq(caller.id()),
                                after == null ? DSL.noCondition() : NOTIFICATIONS.ID.lt(Page.id(after)))
                        .orderBy(NOTIFICATIONS.ID.desc())
                        .limit(limit + 1)
                        .fetch(row -> new Notification(
                                row.getId(),
                                row.getAt().toInstant(),
                                row.getTitle(),
                                requireNonNullElse(row.getDetail(), row.getText()),
                                row.getLink(),
                                row.getRead())),
                limit,
                one -> one.id().toString());
    }

    public int unread(User caller) {
        return database.sql()
                .fetchCount(NOTIFICATIONS, NOTIFICATIONS.USER_ID.eq(caller.id()), NOTIFICATIONS.READ.isFalse());
    }

    /** Marks that notification and all earlier ones as read, so that one that arrived after the caller looked stays unread. */
    public void markRead(User caller, UUID upTo) {
        database.sql()
                .update(NOTIFICATIONS)
                .set(NOTIFICATIONS.READ, true)
                .where(NOTIFICATIONS.USER_ID.eq(caller.id()), NOTIFICATIONS.READ.isFalse(), NOTIFICATIONS.ID.le(upTo))
                .execute();
    }

    /**
     * Marks the notifications with that link as read, once the matter is dealt with. Ids begin with their time, so {@code since} narrows the
     * search.
     */
    public static void markDealtWith(DSLContext sql, String link, Instant since) {
        sql.update(NOTIFICATIONS)
                .set(NOTIFICATIONS.READ, true)
                .where(NOTIFICATIONS.ID.ge(Ids.firstAt(since)), NOTIFICATIONS.LINK.eq(link))
                .execute();
    }

    /** Claims the due mails by postponing them. Other servers then skip them, and they come due again if this server fails. */
    private void mailDue() {
        OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
        database.sql()
                .update(NOTIFICATIONS)
                .set(NOTIFICATIONS.MAIL_AT, now.plus(MAIL_AGAIN))
                .where(NOTIFICATIONS.ID.in(DSL.select(NOTIFICATIONS.ID)
                        .from(NOTIFICATIONS)
                        .where(NOTIFICATIONS.MAIL_AT.le(now))
                        .limit(10)
                        .forUpdate()
                        .skipLocked()))
                .returning()
                .fetch()
                .forEach(row -> PeriodicTasks.runLoggingFailure("mail a notification", () -> send(row, now)));
    }

    private void send(NotificationsRecord row, OffsetDateTime now) {
        String address = users.get(row.getUserId()).email();
        if (address != null && !mail.isOff() && row.getAt().plus(MAIL_FOR).isAfter(now))
            mail.send(
                    Email.plain(
                            address,
                            row.getTitle(),
                            row.getText() + (publicUrl == null ? "" : "\n\n" + publicUrl + "/" + row.getLink())),
                    Mail.Cause.NONE,
                    () -> {});
        database.sql()
                .update(NOTIFICATIONS)
                .setNull(NOTIFICATIONS.MAIL_AT)
                .where(NOTIFICATIONS.ID.eq(row.getId()))
                .execute();
    }
}
