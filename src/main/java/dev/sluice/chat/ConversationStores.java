package dev.sluice.chat;

import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;

/** Chooses between the database and, for incognito conversations, memory. */
@Component
record ConversationStores(Database database, DatabaseConversationStore saved, IncognitoConversationStore incognito) {
    ConversationStore of(boolean isIncognito) {
        return isIncognito ? incognito : saved;
    }

    ConversationStore of(Conversation conversation) {
        return of(conversation.incognito());
    }

    Optional<Conversation> find(UUID id) {
        return incognito.find(id).or(() -> saved.find(id));
    }

    Conversation change(Conversation conversation, UnaryOperator<Conversation> change) {
        return database.transaction(sql -> change(sql, conversation, change));
    }

    Conversation change(DSLContext transaction, Conversation conversation, UnaryOperator<Conversation> change) {
        return of(conversation)
                .change(transaction, conversation.id(), change)
                .orElseThrow(() -> Failure.notFound("conversation", conversation.id()));
    }
}
