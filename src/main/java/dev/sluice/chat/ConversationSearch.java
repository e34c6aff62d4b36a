package dev.sluice.chat;

import static dev.sluice.server.jooq.Tables.CONVERSATIONS;
import static dev.sluice.server.jooq.Tables.MESSAGES;

import dev.sluice.data.postgres.Tables;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.run.live.RunConversations;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jooq.Condition;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** Searches and reads the messages in a person's other conversations. */
record ConversationSearch(ConversationStores stores, RunConversations.Among among) {
    private static final int FOUND = 10;
    private static final int AT_A_TIME = 40;

    /** There is no full-text index, so a search reads only this many of the newest messages. */
    private static final int SEARCHED = 5_000;

    private static final int SEARCHED_LENGTH = 5_000;

    private Table<?> messages() {
        UUID present = among.present();
        Condition chat = !among.thisChatOnly()
                ? DSL.noCondition()
                : CONVERSATIONS.REALM.eq(Optional.ofNullable(present)
                        .flatMap(stores::find)
                        .map(Conversation::realm)
                        .orElse(""));
        return MESSAGES.join(CONVERSATIONS)
                .on(
                        MESSAGES.CONVERSATION.eq(CONVERSATIONS.ID.cast(String.class)),
                        MESSAGES.CREATEDBY.eq(among.owner().toString()),
                        CONVERSATIONS.OWNER.eq(among.owner()),
                        CONVERSATIONS.ID.isDistinctFrom(present),
                        MESSAGES.ROLE.in("user", "assistant"),
                        MESSAGES.CONTENT.isNotNull(),
                        chat);
    }

    List<ConversationAccess.Excerpt> search(String words) {
        return stores.database()
                .sql()
                .resultQuery(
                        """
                        with wanted as (
                            select cast(string_agg(quote_literal(lexeme), ' | ') as tsquery) as query from unnest(to_tsvector('english', {0}))),
                        recent as materialized (
                            select conversations.id, title, role, content, "createdAt" as at, to_tsvector('english', {1}) as words
                            from {2} order by "createdAt" desc limit {3}),
                        best as (select recent.*, ts_rank(words, query, 1) as rank from recent join wanted on words @@ query order by rank desc, at desc limit {4})
                        select id, title, cast((select count(*) from {2} where conversations.id = best.id and "createdAt" < at) as integer), role, content, at
                        from best order by rank desc, at desc""",
                        Tables.words(DSL.val(Texts.storable(words))),
                        Tables.words(DSL.left(MESSAGES.CONTENT, SEARCHED_LENGTH)),
                        messages(),
                        DSL.val(SEARCHED),
                        DSL.val(FOUND))
                .fetch(row -> new ConversationAccess.Excerpt(
                        row.get(0, UUID.class),
                        row.get(1, String.class),
                        row.get(2, Integer.class),
                        row.get(3, String.class),
                        row.get(4, String.class),
                        row.get(5, Instant.class)));
    }

    List<ConversationAccess.Excerpt> read(UUID conversation, int from) {
        var position = new AtomicInteger(from);
        return stores.database()
                .sql()
                .select(CONVERSATIONS.TITLE, MESSAGES.ROLE, MESSAGES.CONTENT, MESSAGES.CREATEDAT)
                .from(messages())
                .where(CONVERSATIONS.ID.eq(conversation))
                .orderBy(MESSAGES.CREATEDAT)
                .offset(from)
                .limit(AT_A_TIME)
                .fetch(row -> new ConversationAccess.Excerpt(
                        conversation,
                        row.value1(),
                        position.getAndIncrement(),
                        row.value2(),
                        row.value3(),
                        row.value4().toInstant()));
    }
}
