package dev.sluice.channel;

import static dev.sluice.server.jooq.Tables.CHANNEL_POSTS;
import static dev.sluice.server.jooq.Tables.CHANNEL_RECEIPTS;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Guest;
import dev.sluice.access.Users;
import dev.sluice.chat.ChannelPost;
import dev.sluice.chat.ChannelThread;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.ChatUser;
import dev.sluice.chat.ThreadConversations;
import dev.sluice.chat.Uploads;
import dev.sluice.data.FileContent;
import dev.sluice.outbound.Network;
import dev.sluice.run.Approvals;
import dev.sluice.run.Approver;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.trigger.hook.RateLimits;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Acts on a channel's messages and presses, each once however often it comes. */
@Component
final class ChannelInbox {
    private static final int PER_MINUTE = 30;

    /** Slack's last attempt comes after five minutes, and in Telegram all later messages wait behind one that is put off. */
    private static final Duration SENT_AGAIN_FOR = Duration.ofMinutes(4);

    private static final Pattern LINK = Pattern.compile("(?i)(?:(?:link|/start)\\s+)?`?([0-9a-f]{32})`?");

    private final RateLimits rates = new RateLimits();
    private final Database database;
    private final ChatAccess chats;
    private final ThreadConversations conversations;
    private final SenderLinks links;
    private final Users users;
    private final Approvals approvals;
    private final Network network;
    private final String settingsPage;

    ChannelInbox(
            Database database,
            ChatAccess chats,
            ThreadConversations conversations,
            SenderLinks links,
            Users users,
            Approvals approvals,
            Network network,
            Settings settings,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.chats = chats;
        this.conversations = conversations;
        this.links = links;
        this.users = users;
        this.approvals = approvals;
        this.network = network;
        settingsPage = settings.publicUrl() == null
                ? "Settings, Account in Sluice"
                : settings.publicUrl() + "/settings?tab=account";
        // Neither service sends anything again after more than a day.
        periodicTasks.every(
                Duration.ofHours(1),
                "forget which messages channels have sent",
                () -> database.sql()
                        .deleteFrom(CHANNEL_RECEIPTS)
                        .where(CHANNEL_RECEIPTS.RECEIVED_AT.lt(
                                OffsetDateTime.now(ZoneOffset.UTC).minusDays(2)))
                        .execute());
    }

    /** Throws only where the same may work later. */
    void take(Channel channel, Incoming incoming) throws InterruptedException {
        switch (incoming) {
            case Incoming.Message message -> take(channel, message);
            case Incoming.Press press -> {
                String answer = answer(channel, press);
                try {
                    channel.messenger(network).acknowledge(press, answer);
                } catch (Failure _) {
                    // A press can be acknowledged only for a short while, and the buttons show what came of it.
                }
            }
        }
    }

    private void take(Channel channel, Incoming.Message message) throws InterruptedException {
        var thread = new ChannelThread(channel.id(), message.thread(), message.sender());
        Optional<ChatUser> known = caller(channel, message.sender(), Json.object());
        if (!message.isAddressed()
                && known.filter(sender -> conversations.isUnderWay(thread, sender))
                        .isEmpty()) return;
        if (database.sql()
                .fetchExists(
                        CHANNEL_RECEIPTS,
                        CHANNEL_RECEIPTS.CHANNEL.eq(channel.id()),
                        CHANNEL_RECEIPTS.MESSAGE.eq(message.key()))) return;
        if (!isWithin(PER_MINUTE, channel, message)) {
            if (isWithin(1, channel, message))
                tell(
                        channel,
                        message,
                        _ -> "I take %d messages a minute from one person. Send this again in a moment."
                                .formatted(PER_MINUTE));
            return;
        }
        Matcher code = LINK.matcher(message.text());
        // A bare code from someone who is known may be an id that they want to ask about.
        if (code.matches() && (known.isEmpty() || code.start(1) > 1))
            tell(
                    channel,
                    message,
                    sql -> links.finish(sql, channel, message.sender(), code.group(1))
                            .map(user -> "You are now linked to the user %s.".formatted(user.name()))
                            .orElse("This code has been used, or is over 10 minutes old. Get a new one at "
                                    + settingsPage));
        else if (known.isEmpty())
            tell(
                    channel,
                    message,
                    _ -> "I answer only people who have linked their account. You can do that at " + settingsPage);
        else
            try {
                talk(channel, message, thread, known.get());
            } catch (Failure refused) {
                boolean isPassing =
                        refused.code().equals(Failure.BUSY) || refused.info().passingMs() != null;
                if (isPassing && message.sentAt().plus(SENT_AGAIN_FOR).isAfter(Instant.now())) throw refused;
                tell(channel, message, _ -> refused.inWords());
            }
    }

    private boolean isWithin(int perMinute, Channel channel, Incoming.Message message) {
        return Failure.attempt(() -> {
                    rates.count(guest(channel, message.sender(), Json.NULL).id(), perMinute, "");
                    return true;
                })
                .isPresent();
    }

    /** Its name is the service's id, since anyone can choose what else they are called. */
    private static Guest guest(Channel channel, String sender, JsonNode attributes) {
        return Guest.in(channel.id() + " " + channel.bot().homes(), channel.service() + ":" + sender, attributes);
    }

    private Optional<ChatUser> caller(Channel channel, String sender, JsonNode attributes) {
        UUID runAs = channel.stored().runAs();
        return runAs == null
                ? links.userOf(channel, sender).map(user -> new ChatUser(user, null))
                : Optional.of(new ChatUser(users.get(runAs), guest(channel, sender, attributes)));
    }

    private void talk(Channel channel, Incoming.Message message, ChannelThread thread, ChatUser known)
            throws InterruptedException {
        Messenger messenger = channel.messenger(network);
        Chat chat = chats.inRealm(channel.realm())
                .filter(found -> found.active().state().isOn()
                        && found.active().context().outage().isEmpty())
                .orElseThrow(() -> new Failure(Failure.UNAVAILABLE, "This chat is turned off for now."));
        if (!chat.active().context().action().mayBeCalledBy(known.account()))
            throw Failure.permission("You may not use this chat.");
        ChatUser sender = known.guest() == null
                ? known
                : messenger
                        .attributes(message, channel.bot())
                        .flatMap(attributes -> caller(channel, message.sender(), attributes))
                        .orElseThrow(() -> Failure.permission("I answer only members of this workspace."));
        if (message.text().matches("/(start|new)")) {
            tell(channel, message, sql -> {
                ThreadConversations.leave(sql, thread, sender);
                return requireNonNullElse(
                        chat.trigger().greeting(), "This is a new conversation. What can I do for you?");
            });
            return;
        }
        List<FileContent> files = files(messenger, chat, message);
        String text = message.text().isBlank()
                ? files.stream().map(FileContent::name).collect(joining(", "))
                : message.text();
        if (text.isBlank())
            throw Failure.validation("Write what you would like in words. I can't take sound, video or stickers.");
        once(channel, message, sql -> {
            conversations.send(sql, chat, thread, sender, Texts.storable(text), files);
            if (ChannelOutbox.hasButtonsUp(sql, thread))
                new ChannelPost.Notice("I will read this once you have approved or denied the above.")
                        .add(sql, channel.id(), message.thread(), null);
        });
    }

    private static List<FileContent> files(Messenger messenger, Chat chat, Incoming.Message message)
            throws InterruptedException {
        if (!message.files().isEmpty() && !chat.trigger().attachments())
            throw Failure.permission("This chat takes no attachments.");
        if (message.files().size() > ChatTurns.MAX_ATTACHED)
            throw Failure.validation("A message can have at most %d attachments.".formatted(ChatTurns.MAX_ATTACHED));
        List<FileContent> files = new ArrayList<>();
        for (Incoming.File file : message.files())
            files.add(Uploads.readable(file.name(), file.mimeType(), messenger.download(file)));
        return files;
    }

    private void tell(Channel channel, Incoming.Message message, Function<DSLContext, String> notice) {
        once(
                channel,
                message,
                sql -> new ChannelPost.Notice(notice.apply(sql)).add(sql, channel.id(), message.thread(), null));
    }

    private void once(Channel channel, Incoming.Message message, Consumer<DSLContext> work) {
        database.transaction(sql -> {
            boolean isNew = sql.insertInto(CHANNEL_RECEIPTS)
                            .values(channel.id(), message.key(), OffsetDateTime.now(ZoneOffset.UTC))
                            .onConflictDoNothing()
                            .execute()
                    == 1;
            if (isNew) work.accept(sql);
            return isNew;
        });
    }

    /** Gives what the presser is told, which is nothing if it has worked. Only whom the buttons were posted for can press them. */
    private String answer(Channel channel, Incoming.Press press) {
        List<ChannelPost.Question> posted = database.sql()
                .fetch(
                        CHANNEL_POSTS,
                        CHANNEL_POSTS.CHANNEL.eq(channel.id()),
                        CHANNEL_POSTS.APPROVAL.eq(press.approval()))
                .map(row -> (ChannelPost.Question) ChannelOutbox.read(row));
        if (posted.isEmpty()) return "This is no longer waiting.";
        Optional<Approver> approver = posted.stream()
                .filter(question -> question.sender().equals(press.sender()))
                .findFirst()
                .flatMap(question -> links.approverOf(channel, question));
        if (approver.isEmpty()) return "This is for someone else to decide.";
        try {
            return requireNonNullElse(
                    approvals
                            .answer(
                                    approver.get(),
                                    press.approval(),
                                    new Approvals.Answer(press.approves(), null, null))
                            .stale(),
                    "");
        } catch (Failure refused) {
            return refused.inWords();
        }
    }
}
