package dev.sluice.chat;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.CHANNEL_LINKS;
import static dev.sluice.server.jooq.Tables.CONVERSATIONS;
import static dev.sluice.server.jooq.Tables.EVALUATIONS;
import static dev.sluice.server.jooq.Tables.MESSAGES;
import static dev.sluice.server.jooq.Tables.NOTIFICATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.SECRETS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.knowledge.Memories;
import dev.sluice.run.log.RunErasure;
import dev.sluice.server.Cluster;
import dev.sluice.value.Texts;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;

/** Erases a user's conversations, their personal memory and the content of their runs. The objects that they created stay. */
@Service
public class UserErasure {
    public record Erased(int conversations, int runs) {}

    private final Cluster cluster;
    private final Users users;
    private final RunErasure erasure;

    UserErasure(Cluster cluster, Users users, RunErasure erasure) {
        this.cluster = cluster;
        this.users = users;
        this.erasure = erasure;
    }

    /** For a service account, this includes the conversations and runs of all its guests. */
    public Erased erase(User caller, String name) {
        caller.requireAdmin("erase a user's content");
        User user = users.named(caller, name);
        Erased erased = cluster.change(Cluster.Topic.ACCESS, sql -> {
            Condition theirs = RUNS.USER_ID.eq(user.id());
            Condition spokenIn = CONVERSATIONS
                    .OWNER
                    .eq(user.id())
                    .or(CONVERSATIONS.ID.in(
                            DSL.select(RUNS.CONVERSATION).from(RUNS).where(theirs)));
            Memories.erase(sql, user);
            // Locked before their runs are marked, so that no batch starts another after that.
            UUID[] batches = sql.select(BATCHES.ID)
                    .from(BATCHES)
                    .where(BATCHES.USER_ID.eq(user.id()))
                    .orderBy(BATCHES.ID)
                    .forNoKeyUpdate()
                    .fetchArray(BATCHES.ID);
            var counts = new Erased(DatabaseConversationStore.delete(sql, spokenIn), RunErasure.mark(sql, theirs));
            // Deleted after, as a commit also locks a run before its row.
            sql.deleteFrom(BATCHES).where(BATCHES.ID.eq(DSL.any(batches))).execute();
            sql.deleteFrom(MESSAGES)
                    .where(MESSAGES.CREATEDBY.eq(user.id().toString()))
                    .execute();
            sql.deleteFrom(NOTIFICATIONS)
                    .where(NOTIFICATIONS.USER_ID.eq(user.id()))
                    .execute();
            sql.deleteFrom(CHANNEL_LINKS)
                    .where(CHANNEL_LINKS.USER_ID.eq(user.id()))
                    .execute();
            KeptTests.erase(sql, user.id());
            sql.deleteFrom(EVALUATIONS).where(EVALUATIONS.USER_ID.eq(user.id())).execute();
            sql.deleteFrom(SECRETS).where(SECRETS.OWNER.eq(user.id())).execute();
            Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.USER_ERASED,
                    user.name(),
                    "%s, %s"
                            .formatted(
                                    Texts.count(counts.conversations(), "conversation"),
                                    Texts.count(counts.runs(), "run")));
            return counts;
        });
        erasure.finish();
        return erased;
    }
}
