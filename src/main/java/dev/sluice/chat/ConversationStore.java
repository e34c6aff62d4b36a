package dev.sluice.chat;

import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Where conversations are kept. */
interface ConversationStore {
    /** A run is given no more than these, the newest, and no more are shown. */
    int MAX_MESSAGES = 1_000;

    /** @param usage on the last reply of a turn, that of its run */
    record StoredMessage(JsonNode message, @Nullable Usage usage) {}

    Optional<Conversation> find(UUID id);

    void add(Conversation conversation);

    /** Others who change it wait until the transaction ends. Nothing is done if it has been deleted. */
    Optional<Conversation> change(DSLContext transaction, UUID id, UnaryOperator<Conversation> change);

    /** The oldest first. */
    List<StoredMessage> messages(Conversation conversation);

    /** In place of any that has its id. */
    void put(DSLContext transaction, Conversation conversation, JsonNode message);

    void noteUsage(DSLContext transaction, Conversation conversation, Run run);

    void putFile(DSLContext transaction, Conversation conversation, UUID id, byte[] content);

    Optional<byte[]> file(Conversation conversation, UUID id);

    /** Those whose queue should become their next turn. */
    List<UUID> awaitingARun();

    /** Has some server look for those, once the transaction has committed. */
    void announceQueued(DSLContext transaction);

    void delete(Conversation conversation, ChatUser by);
}
