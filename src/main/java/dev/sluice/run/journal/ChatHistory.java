package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.HISTORY_MESSAGES;
import static dev.sluice.server.jooq.Tables.HISTORY_RANGES;

import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Json;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * The earlier messages that a turn of a chat is given. Each turn has nearly those of the one before, so a conversation stores each once, and
 * its turns' journals refer to them. They are copies, as a message can be changed or deleted while a log must stay as it was.
 */
public record ChatHistory(UUID conversation, List<TrackedObject> messages) {

    /** As a list of them stands in an entry, without its brackets. */
    byte[] json() {
        var all = new CountedBuffer();
        for (TrackedObject message : messages) add(Memory.scoped(() -> Json.bytes(message)), all);
        return all.finish();
    }

    private static void add(byte[] message, CountedBuffer to) {
        if (to.size() > 0) to.write(',');
        to.write(message, 0, message.length);
    }

    /** In the transaction of the run's first commit. */
    void store(DSLContext transaction, UUID run) {
        lock(transaction, List.of(conversation));
        var known = transaction
                .select(HISTORY_MESSAGES.DIGEST, HISTORY_MESSAGES.POSITION)
                .from(HISTORY_MESSAGES)
                .where(HISTORY_MESSAGES.CONVERSATION.eq(conversation))
                .orderBy(HISTORY_MESSAGES.POSITION.desc())
                .limit(4 * messages.size())
                .fetch();
        Map<UUID, Integer> positions = new HashMap<>();
        known.forEach(row -> positions.putIfAbsent(row.value1(), row.value2()));
        int next = known.isEmpty() ? 1 : known.getFirst().value2() + 1;
        List<int[]> ranges = new ArrayList<>();
        for (TrackedObject message : messages) {
            byte[] json = Json.bytes(message);
            ByteBuffer hash = ByteBuffer.wrap(DigestUtils.sha256(json));
            var digest = new UUID(hash.getLong(), hash.getLong());
            int position = positions.getOrDefault(digest, next);
            if (position == next)
                transaction
                        .insertInto(HISTORY_MESSAGES)
                        .values(conversation, next++, digest, json)
                        .execute();
            if (!ranges.isEmpty() && ranges.getLast()[1] == position - 1) ranges.getLast()[1] = position;
            else ranges.add(new int[] {position, position});
        }
        transaction.batched(batch -> IntStream.range(0, ranges.size())
                .forEach(part -> batch.dsl()
                        .insertInto(HISTORY_RANGES)
                        .values(run, part, conversation, ranges.get(part)[0], ranges.get(part)[1])
                        .execute()));
    }

    /** What {@link #json} gave when the run began. */
    static byte[] read(DSLContext sql, UUID run) {
        List<byte[]> messages = SizedReads.fetch(
                sql,
                DSL.select(HISTORY_MESSAGES.MESSAGE)
                        .from(HISTORY_RANGES)
                        .join(HISTORY_MESSAGES)
                        .on(
                                HISTORY_MESSAGES.CONVERSATION.eq(HISTORY_RANGES.CONVERSATION),
                                HISTORY_MESSAGES.POSITION.between(HISTORY_RANGES.FIRST, HISTORY_RANGES.LAST))
                        .where(HISTORY_RANGES.RUN_ID.eq(run))
                        .orderBy(HISTORY_RANGES.PART, HISTORY_MESSAGES.POSITION),
                row -> row.value1());
        var all = new CountedBuffer();
        messages.forEach(message -> add(message, all));
        return all.finish();
    }

    /** For runs that are being erased or deleted. The messages that no other run was given go with them. */
    static void forget(DSLContext transaction, UUID[] runs) {
        var ranges = transaction
                .deleteFrom(HISTORY_RANGES)
                .where(HISTORY_RANGES.RUN_ID.eq(DSL.any(runs)))
                .returningResult(HISTORY_RANGES.CONVERSATION, HISTORY_RANGES.FIRST, HISTORY_RANGES.LAST)
                .fetchGroups(HISTORY_RANGES.CONVERSATION);
        lock(transaction, ranges.keySet());
        ranges.forEach((conversation, gone) -> transaction
                .deleteFrom(HISTORY_MESSAGES)
                .where(
                        HISTORY_MESSAGES.CONVERSATION.eq(conversation),
                        HISTORY_MESSAGES.POSITION.between(
                                Collections.min(gone.getValues(HISTORY_RANGES.FIRST)),
                                Collections.max(gone.getValues(HISTORY_RANGES.LAST))))
                .andNotExists(DSL.selectOne()
                        .from(HISTORY_RANGES)
                        .where(
                                HISTORY_RANGES.CONVERSATION.eq(conversation),
                                HISTORY_MESSAGES.POSITION.between(HISTORY_RANGES.FIRST, HISTORY_RANGES.LAST)))
                .execute());
    }

    /** So that no turn begins to refer to a message while it is being deleted. */
    private static void lock(DSLContext transaction, Collection<UUID> conversations) {
        conversations.stream()
                .map(UUID::hashCode)
                .sorted()
                .forEach(key -> transaction.execute("select pg_advisory_xact_lock(hashtext('history'), ?)", key));
    }
}
