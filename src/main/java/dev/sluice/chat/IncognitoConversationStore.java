package dev.sluice.chat;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.sluice.run.journal.InMemoryJournals;
import dev.sluice.run.journal.Run;
import dev.sluice.server.Cluster;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.LastingMemory;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.Sizes;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Conversations that are in this server's memory for a day, and nowhere else. */
@Component
final class IncognitoConversationStore implements ConversationStore {
    private static final int MAX_CONVERSATIONS = 10_000;
    private static final long MAX_BYTES = MemoryBudget.HEAP.capacity() / 4;

    /** One conversation with its content. It is read and changed under its own monitor. */
    private static final class Entry {
        final SequencedMap<String, StoredMessage> messages = new LinkedHashMap<>();
        final Map<UUID, byte[]> files = new ConcurrentHashMap<>();
        final Set<UUID> runs = ConcurrentHashMap.newKeySet();
        volatile Conversation conversation;
        final AtomicLong textBytes = new AtomicLong();

        Entry(Conversation conversation) {
            this.conversation = conversation;
        }

        long bytes() {
            return textBytes.get()
                    + files.values().stream().mapToLong(file -> file.length).sum();
        }
    }

    private final Cache<UUID, Entry> conversations;
    private final InMemoryJournals inMemoryJournals;
    private final Cluster cluster;

    IncognitoConversationStore(InMemoryJournals inMemoryJournals, Cluster cluster, PeriodicTasks periodicTasks) {
        this.inMemoryJournals = inMemoryJournals;
        this.cluster = cluster;
        conversations = Caffeine.newBuilder()
                .expireAfterWrite(InMemoryJournals.KEPT)
                .scheduler(Scheduler.systemScheduler())
                .<UUID, Entry>evictionListener((_, gone, _) -> inMemoryJournals.forget(requireNonNull(gone).runs))
                .build();
        LastingMemory memory = MemoryBudget.HEAP.lasting();
        periodicTasks.every(Duration.ofSeconds(1), "count incognito conversations", () -> memory.resize(bytes()));
    }

    private long bytes() {
        return inMemoryJournals.bytes()
                + conversations.asMap().values().stream()
                        .mapToLong(Entry::bytes)
                        .sum();
    }

    /** Refuses new content when memory is full, as no conversation is ever evicted to make room. Anonymous visitors can fill only half. */
    void requireRoom(Conversation conversation) {
        int share = conversation.keyHash() == null ? 1 : 2;
        if (bytes() > MAX_BYTES / share || conversations.estimatedSize() > MAX_CONVERSATIONS / share)
            throw Failure.busy(
                    "This server has no more room for incognito conversations: it keeps at most %,d, of %s in all."
                            .formatted(MAX_CONVERSATIONS / share, Texts.bytes(MAX_BYTES / share)),
                    Duration.ofMinutes(10));
    }

    private <T> Optional<T> locked(UUID id, Function<Entry, T> work) {
        return Optional.ofNullable(conversations.getIfPresent(id)).map(entry -> {
            synchronized (entry) {
                return work.apply(entry);
            }
        });
    }

    Map<UUID, byte[]> files(UUID id) {
        return locked(id, entry -> entry.files).orElseGet(ConcurrentHashMap::new);
    }

    @Override
    public Optional<Conversation> find(UUID id) {
        return locked(id, entry -> entry.conversation);
    }

    @Override
    public void add(Conversation conversation) {
        requireRoom(conversation);
        conversations.put(conversation.id(), new Entry(conversation));
    }

    @Override
    public Optional<Conversation> change(DSLContext transaction, UUID id, UnaryOperator<Conversation> change) {
        return locked(id, entry -> {
            entry.conversation = change.apply(entry.conversation);
            Optional.ofNullable(entry.conversation.progress().run()).ifPresent(entry.runs::add);
            return entry.conversation;
        });
    }

    @Override
    public List<StoredMessage> messages(Conversation conversation) {
        return locked(
                        conversation.id(),
                        entry -> entry.messages.values().stream()
                                .skip(Math.max(0, entry.messages.size() - MAX_MESSAGES))
                                .toList())
                .orElse(List.of());
    }

    @Override
    public void put(DSLContext transaction, Conversation conversation, JsonNode message) {
        var _ = locked(conversation.id(), entry -> {
            entry.messages.put(message.path("id").stringValue(), new StoredMessage(message, null));
            entry.textBytes.addAndGet(Sizes.of(message));
            return entry;
        });
    }

    @Override
    public void noteUsage(DSLContext transaction, Conversation conversation, Run run) {
        var _ = locked(
                conversation.id(),
                entry -> entry.messages.reversed().values().stream()
                        .map(StoredMessage::message)
                        .takeWhile(message -> !Instant.parse(
                                        message.path("createdAt").stringValue())
                                .isBefore(run.startedAt()))
                        .filter(message -> message.path("role").stringValue("").equals("assistant"))
                        .findFirst()
                        .map(last -> entry.messages.put(
                                last.path("id").stringValue(), new StoredMessage(last, run.usage()))));
    }

    @Override
    public void putFile(DSLContext transaction, Conversation conversation, UUID id, Bytes content) {
        requireRoom(conversation);
        files(conversation.id()).put(id, content.load());
    }

    @Override
    public Optional<Bytes> file(Conversation conversation, UUID id) {
        return Optional.ofNullable(files(conversation.id()).get(id)).map(Bytes::of);
    }

    @Override
    public List<UUID> awaitingARun() {
        return conversations.asMap().values().stream()
                .map(entry -> entry.conversation)
                .filter(conversation -> conversation.progress().awaitsARun())
                .map(Conversation::id)
                .toList();
    }

    @Override
    public void announceQueued(DSLContext transaction) {
        cluster.announceHere(Cluster.Topic.CHATS);
    }

    @Override
    public void delete(Conversation conversation, ChatUser by) {
        Optional.ofNullable(conversations.asMap().remove(conversation.id()))
                .ifPresent(gone -> inMemoryJournals.forget(gone.runs));
    }
}
