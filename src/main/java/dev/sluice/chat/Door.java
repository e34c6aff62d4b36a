package dev.sluice.chat;

import dev.sluice.access.Guest;
import dev.sluice.access.Keys;
import dev.sluice.access.Passes;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.run.Approvals;
import dev.sluice.trigger.Armed;
import dev.sluice.trigger.Roster;
import dev.sluice.trigger.hook.RateLimits;
import dev.sluice.trigger.hook.Tokens;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Finds chats and conversations, and lets only those in whose they are. */
@Service
public class Door {
    /** A conversation, opened by its owner. Its chat is missing if that is no longer published. */
    public static final class Visit {
        final Conversation conversation;
        final Speaker speaker;
        private final @Nullable Chat chat;
        private final Knock knock;

        Visit(Conversation conversation, Speaker speaker, @Nullable Chat chat, Knock knock) {
            this.conversation = conversation;
            this.speaker = speaker;
            this.chat = chat;
            this.knock = knock;
        }

        public UUID id() {
            return conversation.id();
        }

        public String title() {
            return conversation.title();
        }

        /** Whether they may see what its tools were given and gave. */
        boolean mayOpenItsFlow(Drafts drafts) {
            return chat != null
                    && speaker.guest() == null
                    && drafts.flowsWhere(flow -> flow.isOpenTo(speaker.account()))
                            .contains(chat.armed().context().version().flowId());
        }

        public Optional<Chat> chat() {
            return Optional.ofNullable(chat);
        }
    }

    private final RateLimits rates = new RateLimits();
    private final Roster roster;

    private final Passes passes;
    private final Tokens tokens;
    private final Users users;
    private final Stores stores;

    Door(Roster roster, Passes passes, Tokens tokens, Users users, Stores stores) {
        this.roster = roster;
        this.passes = passes;
        this.tokens = tokens;
        this.users = users;
        this.stores = stores;
    }

    private Stream<Chat> all() {
        return roster.all().stream()
                .flatMap(armed -> armed.trigger() instanceof ChatTrigger trigger
                        ? Stream.of(new Chat(armed, trigger))
                        : Stream.empty());
    }

    public Optional<Chat> find(String name) {
        return all().filter(chat -> chat.trigger().name().equals(name)).findFirst();
    }

    public Chat chat(String name) {
        return find(name).orElseThrow(() -> Failure.notFound("chat", name));
    }

    Optional<Chat> chatOf(Conversation conversation) {
        return all().filter(chat -> chat.armed().realm().equals(conversation.realm()))
                .findFirst();
    }

    /** Whoever's it is. */
    public Optional<Chat> chatOf(UUID conversation) {
        return stores.find(conversation).flatMap(this::chatOf);
    }

    /** The chats that this user can talk to as themself. */
    public List<Chat> chatsOf(User user) {
        return all().filter(chat -> chat.trigger().auth() instanceof Auth.ApiKey
                        && chat.armed().state().isOn()
                        && chat.armed().context().action().mayBeCalledBy(user))
                .sorted(Comparator.comparing(chat -> Texts.fold(chat.trigger().shownName())))
                .toList();
    }

    /** For a key, its user's chats. For a token, those that take it. */
    public List<Chat> chatsOf(Knock knock) {
        try {
            return chatsOf(user(knock));
        } catch (Failure noKey) {
            List<Chat> taking = all().filter(chat -> chat.trigger().auth() instanceof Auth.Token && takes(chat, knock))
                    .toList();
            if (taking.isEmpty()) throw noKey;
            return taking;
        }
    }

    /** A user, the visitor whose key it is, or whoever the token is for at each chat that takes it. */
    public Approvals.Approver approver(Knock knock) {
        try {
            return Approvals.Approver.of(user(knock));
        } catch (Failure noKey) {
            List<UUID> guests = Keys.bearer(knock.authorization())
                    .flatMap(key -> stores.saved().visitorWith(hash(key)))
                    .map(List::of)
                    .orElseGet(() -> chatsOf(knock).stream()
                            .map(chat -> speaker(chat, knock).user().id())
                            .toList());
            return new Approvals.Approver(guests, null);
        }
    }

    private boolean takes(Chat chat, Knock knock) {
        try {
            return chat.armed().state().isOn() && speaker(chat, knock).guest() != null;
        } catch (Failure _) {
            return false;
        }
    }

    private boolean isKey(Knock knock) {
        try {
            user(knock);
            return true;
        } catch (Failure _) {
            return false;
        }
    }

    private User user(Knock knock) {
        return passes.caller(knock.authorization());
    }

    /** At a public chat, each call is someone new. */
    public Speaker speaker(Chat chat, Knock knock) {
        Armed armed = chat.armed();
        return switch (chat.trigger().auth()) {
            case Auth.Token token ->
                new Speaker(armed.requireAccount(), tokens.guest(token, knock.authorization(), armed.realm()));
            case Auth.Anyone _ -> new Speaker(armed.requireAccount(), Guest.visitor());
            case Auth.ApiKey _, Auth.Signed _ -> new Speaker(user(knock), null);
        };
    }

    /** For whatever costs something: a message, an upload, a new conversation. */
    public Speaker admit(Chat chat, Knock knock) {
        return admit(chat, speaker(chat, knock), knock);
    }

    private Speaker admit(Chat chat, Speaker speaker, Knock knock) {
        if (chat.trigger().auth() instanceof Auth.Anyone(int perMinute))
            rates.count(chat.armed().id(), perMinute, knock.address());
        requireOpenTo(speaker, chat);
        return speaker;
    }

    static void requireOpenTo(Speaker speaker, Chat chat) {
        chat.armed().requireOn();
        chat.armed().context().action().requireMayBeCalledBy(speaker.account());
    }

    /** The conversation's chat, if its owner may go on with it now. */
    Chat admit(Visit visit) {
        Chat chat = goingOn(visit.conversation);
        admit(chat, visit.speaker, visit.knock);
        return chat;
    }

    Chat goingOn(Conversation conversation) {
        return chatOf(conversation)
                .filter(chat -> fits(conversation, chat.trigger().auth()))
                .orElseThrow(() -> new Failure(
                        Failure.GONE,
                        "This conversation's chat is no longer published, or no longer takes this kind of caller."));
    }

    private static boolean fits(Conversation conversation, Auth auth) {
        return conversation.keyHash() != null
                ? auth instanceof Auth.Anyone
                : conversation.guest() != null ? auth instanceof Auth.Token : auth instanceof Auth.ApiKey;
    }

    /** Someone else's is like one that doesn't exist, also to an admin. */
    public Visit open(UUID id, Knock knock) {
        if (Keys.bearer(knock.authorization()).isEmpty())
            throw new Failure(
                    Failure.UNAUTHENTICATED, "Send your key or token in the header Authorization: Bearer <key>.");
        Supplier<Failure> missing = () -> Failure.notFound("conversation", id);
        Conversation conversation = stores.find(id).orElseThrow(missing);
        Chat chat = chatOf(conversation).orElse(null);
        Speaker speaker;
        if (conversation.keyHash() != null) {
            if (!conversation
                    .keyHash()
                    .equals(hash(Keys.bearer(knock.authorization()).orElseThrow()))) throw missing.get();
            speaker = owner(conversation);
        } else if (conversation.guest() == null) speaker = new Speaker(user(knock), null);
        else if (isKey(knock)) throw missing.get();
        else
            speaker = speaker(
                    Optional.ofNullable(chat)
                            .filter(still -> fits(conversation, still.trigger().auth()))
                            .orElseThrow(missing),
                    knock);
        if (!speaker.user().id().equals(conversation.owner())) throw missing.get();
        return new Visit(conversation, speaker, chat, knock);
    }

    /** Tells, for as long as an answer is streamed, whether the pass or key that asked for it still counts. */
    public BooleanSupplier watch(Knock knock) {
        return passes.watch(knock.authorization());
    }

    /** A guest acts through the account that the chat has now. */
    Speaker owner(Conversation conversation) {
        return new Speaker(
                chatOf(conversation)
                        .filter(_ -> conversation.guest() != null)
                        .map(chat -> chat.armed().account())
                        .orElseGet(() -> users.get(conversation.account())),
                conversation.guest());
    }

    static String hash(String key) {
        return DigestUtils.sha256Hex(key);
    }
}
