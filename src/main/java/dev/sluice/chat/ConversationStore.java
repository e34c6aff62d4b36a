package dev.sluice.chat;

import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.value.memory.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Where conversations are kept. */
interface ConversationStore {
    /** Only this many of the newest messages are given to a run, or shown. */
    int MAX_MESSAGES = 1_000;

    /** @param usage the run's usage, on the last reply of each turn */
    record StoredMessage(JsonNode message, @Nullable Usage usage) {}

    Optional<Conversation> find(UUID id);

    void add(Conversation conversation);

    /** Changes a conversation, and locks it until the transaction ends. Empty if it has been deleted. */
    Optional<Conversation> change(DSLContext transaction, UUID id, UnaryOperator<Conversation> change);

    /** The oldest first. */
    List<StoredMessage> messages(Conversation conversation);

    /** Adds a message, or replaces the one with the same id. */
    void put(DSLContext transaction, Conversation conversation, JsonNode message);

    void noteUsage(DSLContext transaction, Conversation conversation, Run run);

    void putFile(DSLContext transaction, Conversation conversation, UUID id, Bytes content);

    Optional<Bytes> file(Conversation conversation, UUID id);

    /** The conversations that have queued messages and no run. */
    List<UUID> awaitingARun();

    /** Makes a server start the next turns of those conversations, once the transaction has committed. */
    void announceQueued(DSLContext transaction);

    void delete(Conversation conversation, ChatUser by);
}
