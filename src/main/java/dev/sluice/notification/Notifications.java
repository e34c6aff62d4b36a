package dev.sluice.notification;

import static dev.sluice.store.jooq.Tables.NOTIFICATIONS;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.outbound.Mail;
import dev.sluice.store.Database;
import dev.sluice.store.PeriodicTasks;
import dev.sluice.store.Settings;
import dev.sluice.store.jooq.tables.records.NotificationsRecord;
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

/** Each user's notifications. One is mailed too if its user has an address, at least once. */
@Service
public class Notifications {
    private static final Duration MAIL_AGAIN = Duration.ofMinutes(5);
    private static final Duration MAIL_FOR = Duration.ofDays(1);
    private static final Duration KEPT = Duration.ofDays(90);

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

    /** For what is found anew at each start and on each server. An admin who still has these words is not told again. */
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

    /** It exists if and only if the transaction commits. */
    public void add(DSLContext transaction, List<User> to, String title, String text, String link) {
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
                                mail.isSetUp() && user.email() != null ? at : null))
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
                                row.getText(),
                                row.getLink(),
                                row.getRead())),
                limit,
                one -> one.id().toString());
    }

    public int unread(User caller) {
        return database.sql()
                .fetchCount(NOTIFICATIONS, NOTIFICATIONS.USER_ID.eq(caller.id()), NOTIFICATIONS.READ.isFalse());
    }

    /** That one and all before it, so that one which has come since the caller looked stays unread. */
    public void markRead(User caller, UUID upTo) {
        database.sql()
                .update(NOTIFICATIONS)
                .set(NOTIFICATIONS.READ, true)
                .where(NOTIFICATIONS.USER_ID.eq(caller.id()), NOTIFICATIONS.READ.isFalse(), NOTIFICATIONS.ID.le(upTo))
                .execute();
    }

    /** What they asked for has been done. They are found by their time, which their ids begin with. */
    public static void settle(DSLContext sql, String link, Instant since) {
        sql.update(NOTIFICATIONS)
                .set(NOTIFICATIONS.READ, true)
                .where(NOTIFICATIONS.ID.ge(Ids.firstAt(since)), NOTIFICATIONS.LINK.eq(link))
                .execute();
    }

    /** Putting its time off is what keeps other servers from sending it too, and brings it back if this one fails. */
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
                .forEach(row -> PeriodicTasks.surviving("mail a notification", () -> send(row, now)));
    }

    private void send(NotificationsRecord row, OffsetDateTime now) {
        String address = users.get(row.getUserId()).email();
        if (address != null && row.getAt().plus(MAIL_FOR).isAfter(now))
            mail.send(
                    List.of(address),
                    row.getTitle(),
                    row.getText() + (publicUrl == null ? "" : "\n\n" + publicUrl + "/" + row.getLink()),
                    List.of());
        database.sql()
                .update(NOTIFICATIONS)
                .setNull(NOTIFICATIONS.MAIL_AT)
                .where(NOTIFICATIONS.ID.eq(row.getId()))
                .execute();
    }
}
