package dev.sluice.chat;

import static dev.sluice.server.jooq.Tables.CONVERSATIONS;
import static dev.sluice.server.jooq.Tables.SHARES;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Read-only copies of conversations, for whoever has the link. */
@Service
@SchemaName("Shares")
public class SharedConversations {
    public record Snapshot(String title, Instant sharedAt, List<JsonNode> messages) {}

    private final ConversationStores stores;
    private final DSLContext sql;

    SharedConversations(ConversationStores stores) {
        this.stores = stores;
        sql = stores.database().sql();
    }

    /** Sharing again brings the snapshot up to date, under the same token. */
    public String share(OpenedConversation opened) {
        Conversation conversation = opened.conversation;
        if (conversation.incognito())
            throw Failure.conflict("An incognito conversation is never stored, so it can't be shared.");
        // Otherwise anyone could publish any text on a page of this server's.
        if (conversation.guest() != null)
            throw Failure.permission("Only users of this server can share a conversation.");
        JSON snapshot = Database.json(new Snapshot(
                conversation.title(),
                Instant.now(),
                stores.saved().messages(conversation).stream()
                        .<JsonNode>map(kept -> MessageClass.shown(kept.message()))
                        .map(SharedConversations::withoutFileIds)
                        .toList()));
        return sql.insertInto(SHARES)
                .values(conversation.id(), Ids.token(), snapshot)
                .onConflict(SHARES.CONVERSATION_ID)
                .doUpdate()
                .set(SHARES.SNAPSHOT, snapshot)
                .returning(SHARES.TOKEN)
                .fetchSingle()
                .getToken();
    }

    private static JsonNode withoutFileIds(JsonNode message) {
        JsonNode copy = message.deepCopy();
        copy.path(MessageClass.ATTACHMENTS)
                .valueStream()
                .filter(JsonNode::isObject)
                .forEach(file -> file.asObject().remove("id"));
        return copy;
    }

    public void revoke(OpenedConversation opened) {
        sql.deleteFrom(SHARES).where(SHARES.CONVERSATION_ID.eq(opened.id())).execute();
    }

    public Optional<String> token(OpenedConversation opened) {
        return token(opened.conversation);
    }

    Optional<String> token(Conversation conversation) {
        return conversation.incognito()
                ? Optional.empty()
                : sql.select(SHARES.TOKEN)
                        .from(SHARES)
                        .where(SHARES.CONVERSATION_ID.eq(conversation.id()))
                        .fetchOptional(SHARES.TOKEN);
    }

    public boolean exists(String token) {
        return sql.fetchExists(SHARES, having(token));
    }

    public Snapshot get(String token) {
        return SizedReads.fetch(sql, DSL.selectFrom(SHARES).where(having(token)), row -> row).stream()
                .findFirst()
                .map(row -> Json.read(row.getSnapshot().data().getBytes(UTF_8), Snapshot.class))
                .orElseThrow(() -> new Failure(Failure.NOT_FOUND, "This link has been revoked, or never was one."));
    }

    /** Like a key, a link doesn't work while its owner is deactivated. */
    private static Condition having(String token) {
        if (!token.matches("[\\w-]{1,100}")) return DSL.falseCondition();
        return SHARES.TOKEN
                .eq(token)
                .andExists(DSL.selectOne()
                        .from(CONVERSATIONS)
                        .join(USERS)
                        .on(USERS.ID.eq(CONVERSATIONS.OWNER))
                        .where(CONVERSATIONS.ID.eq(SHARES.CONVERSATION_ID), USERS.ACTIVE.isTrue()));
    }
}
