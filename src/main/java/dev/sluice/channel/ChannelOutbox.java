package dev.sluice.channel;

import static dev.sluice.server.jooq.Tables.CHANNEL_POSTS;

import dev.sluice.chat.ChannelPost;
import dev.sluice.chat.ChannelThread;
import dev.sluice.chat.ThreadConversations;
import dev.sluice.data.FileContent;
import dev.sluice.outbound.Network;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.ChannelPostsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/**
 * Sends each thread's posts in their order, from whichever server gets to them. Neither service can drop a repeated request, so a message
 * may come twice if a server dies just after sending it. A crash loses none.
 */
@Component
final class ChannelOutbox {
    /** How long a part may take before its server is taken for dead. */
    private static final Duration CLAIM = Duration.ofMinutes(3);

    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
    private static final int MAX_ATTEMPTS = 16;
    private static final int MAX_QUESTION_PARTS = 10;
    private static final int AT_ONCE = 50;

    private final Semaphore room = new Semaphore(AT_ONCE);
    private final Database database;
    private final ChannelStore channels;
    private final ThreadConversations conversations;
    private final SenderLinks links;
    private final Approvals approvals;
    private final Network network;

    ChannelOutbox(
            Database database,
            ChannelStore channels,
            ThreadConversations conversations,
            SenderLinks links,
            Approvals approvals,
            Network network,
            Cluster cluster,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.channels = channels;
        this.conversations = conversations;
        this.links = links;
        this.approvals = approvals;
        this.network = network;
        cluster.onChange(Cluster.Topic.POSTS, this::sendDue);
        periodicTasks.every(Duration.ofSeconds(1), "send posts to channels", this::sendDue);
    }

    static ChannelPost read(ChannelPostsRecord row) {
        return Json.MAPPER.readValue(row.getContent().data(), ChannelPost.class);
    }

    static boolean hasButtonsUp(DSLContext sql, ChannelThread thread) {
        return sql
                .fetch(
                        CHANNEL_POSTS,
                        CHANNEL_POSTS.CHANNEL.eq(thread.channel()),
                        CHANNEL_POSTS.THREAD.eq(thread.name()),
                        CHANNEL_POSTS.APPROVAL.isNotNull())
                .stream()
                .anyMatch(row -> read(row) instanceof ChannelPost.Question question
                        && question.sender().equals(thread.sender()));
    }

    private static OffsetDateTime after(Duration time) {
        return OffsetDateTime.now(ZoneOffset.UTC).plus(time);
    }

    private void sendDue() {
        if (channels.all().isEmpty()) return;
        while (room.tryAcquire()) {
            Optional<ChannelPostsRecord> first = Optional.empty();
            try {
                first = claim(DSL.noCondition());
            } finally {
                if (first.isEmpty()) room.release();
            }
            if (first.isEmpty()) return;
            ChannelPostsRecord row = first.get();
            Thread.startVirtualThread(() -> {
                try {
                    PeriodicTasks.runLoggingFailure("send a post to a channel", () -> sendFrom(row));
                } finally {
                    room.release();
                }
            });
        }
    }

    /** A post that is due, and has none before it in its thread. */
    private Optional<ChannelPostsRecord> claim(Condition which) {
        var earlier = CHANNEL_POSTS.as("earlier");
        var next = DSL.select(CHANNEL_POSTS.ID)
                .from(CHANNEL_POSTS)
                .where(which, CHANNEL_POSTS.MESSAGE.isNull(), CHANNEL_POSTS.DUE_AT.le(after(Duration.ZERO)))
                .andNotExists(DSL.selectOne()
                        .from(earlier)
                        .where(
                                earlier.CHANNEL.eq(CHANNEL_POSTS.CHANNEL),
                                earlier.THREAD.eq(CHANNEL_POSTS.THREAD),
                                earlier.ID.lt(CHANNEL_POSTS.ID),
                                earlier.MESSAGE.isNull()))
                .orderBy(CHANNEL_POSTS.ID)
                .limit(1)
                .forUpdate()
                .skipLocked();
        return database.sql()
                .update(CHANNEL_POSTS)
                .set(CHANNEL_POSTS.DUE_AT, after(CLAIM))
                .set(CHANNEL_POSTS.ATTEMPTS, CHANNEL_POSTS.ATTEMPTS.plus(1))
                .where(CHANNEL_POSTS.ID.eq(next))
                .returning()
                .fetchOptional();
    }

    private void sendFrom(ChannelPostsRecord first) {
        Condition sameThread =
                CHANNEL_POSTS.CHANNEL.eq(first.getChannel()).and(CHANNEL_POSTS.THREAD.eq(first.getThread()));
        for (ChannelPostsRecord row = first;
                row != null;
                row = claim(sameThread).orElse(null)) {
            Channel channel = channels.find(row.getChannel()).orElse(null);
            if (channel == null) return;
            try (var _ = Memory.scope()) {
                if (row.getAttempts() <= MAX_ATTEMPTS && !channels.areOff()) send(channel, row);
                if (row.getMessage() == null) row.delete();
                if (row.getAttempts() <= MAX_ATTEMPTS) channels.noteTrouble(channel, null);
            } catch (Failure failure) {
                channels.noteTrouble(channel, failure.getMessage());
                putOff(row, failure);
            } catch (InterruptedException _) {
                return;
            }
        }
    }

    /** One that can never be sent, as to someone who has blocked the bot, is dropped. */
    private static void putOff(ChannelPostsRecord row, Failure failure) {
        Long asked = failure.info().passingMs();
        if (asked == null) row.delete();
        else {
            row.setDueAt(after(Duration.ofMillis(Math.min(
                    Math.max(asked, FIRST_PAUSE.toMillis() << (row.getAttempts() - 1)), LONGEST_PAUSE.toMillis()))));
            row.update();
        }
    }

    private void send(Channel channel, ChannelPostsRecord row) throws InterruptedException {
        Messenger messenger = channel.messenger(network);
        switch (read(row)) {
            case ChannelPost.Notice(String text) -> post(messenger, row, plain(text));
            case ChannelPost.Reply reply -> post(messenger, row, formatted(messenger, reply));
            case ChannelPost.Turn(UUID run) ->
                post(
                        messenger,
                        row,
                        conversations.replies(row.getConversation(), run).stream()
                                // Files and tables alone were added to the conversation, and posted from there.
                                .filter(message ->
                                        !message.path("content").stringValue("").isBlank())
                                .flatMap(message -> formatted(
                                        messenger,
                                        new ChannelPost.Reply(
                                                message.path("content").stringValue(), List.of()))
                                        .stream())
                                .toList());
            case ChannelPost.File(UUID attachment) -> {
                Optional<FileContent> file = conversations.file(row.getConversation(), attachment);
                if (file.isPresent())
                    messenger.upload(row.getThread(), file.get().loaded());
            }
            case ChannelPost.Question question -> ask(channel, row, question);
            case ChannelPost.ForApprovers asked -> handOn(channel, row, asked);
        }
    }

    private static List<Messenger.Text> plain(String text) {
        return Markup.split(text).stream()
                .map(part -> new Messenger.Text(part, false))
                .toList();
    }

    private static List<Messenger.Text> formatted(Messenger messenger, ChannelPost.Reply reply) {
        return Stream.concat(reply.tables().stream().map(PostTexts::of), Stream.of(reply.markdown()))
                .flatMap(markdown -> messenger.markup().ofMarkdown(markdown).stream())
                .toList();
    }

    private static void post(Messenger messenger, ChannelPostsRecord row, List<Messenger.Text> parts)
            throws InterruptedException {
        for (int at = row.getPartsSent(); at < parts.size(); at++) {
            messenger.post(row.getThread(), parts.get(at));
            row.setPartsSent(at + 1);
            row.setAttempts(1);
            row.setDueAt(after(CLAIM));
            row.update();
        }
    }

    /** Nobody can approve here what they have not been shown whole. */
    private void ask(Channel channel, ChannelPostsRecord row, ChannelPost.Question question)
            throws InterruptedException {
        Optional<Approvals.Waiting> asked =
                links.approverOf(channel, question).flatMap(approver -> approvals.find(approver, question.approval()));
        if (asked.isEmpty()) return;
        List<Messenger.Text> parts = plain(PostTexts.of(asked.get()));
        boolean fits = parts.size() <= MAX_QUESTION_PARTS;
        Messenger messenger = channel.messenger(network);
        if (fits) post(messenger, row, parts);
        String label = Texts.shorten(asked.get().label(), 200);
        boolean needsValues = asked.get().needsValues();
        row.setMessage(messenger.ask(
                row.getThread(),
                !fits
                        ? "%s is too long to show here, so it can be approved only in Sluice.".formatted(label)
                        : needsValues
                                ? "%s needs values, so it can be approved only in Sluice.".formatted(label)
                                : "Do you approve? " + label,
                question.approval(),
                fits && !needsValues));
        row.update();
    }

    /** Not to whoever asked, who as a guest might otherwise approve their own call. */
    private void handOn(Channel channel, ChannelPostsRecord row, ChannelPost.ForApprovers asked)
            throws InterruptedException {
        List<SenderLinks.Link> approvers = links.all(channel).stream()
                .filter(link -> !link.sender().equals(asked.askedBy())
                        && approvals
                                .find(Approver.of(link.user()), asked.approval())
                                .isPresent())
                .toList();
        var notice = new ChannelPost.Notice("This is waiting for someone's approval: " + asked.label());
        database.transaction(sql -> {
            approvers.forEach(link -> new ChannelPost.Question(
                            asked.approval(), link.sender(), link.user().id(), false)
                    .add(sql, channel.id(), link.sender(), row.getConversation()));
            // In its place in the thread, and in this transaction, so that nobody is asked twice.
            return sql.update(CHANNEL_POSTS)
                    .set(CHANNEL_POSTS.CONTENT, Database.json(notice))
                    .where(CHANNEL_POSTS.ID.eq(row.getId()))
                    .execute();
        });
        post(channel.messenger(network), row, plain(notice.text()));
    }
}
