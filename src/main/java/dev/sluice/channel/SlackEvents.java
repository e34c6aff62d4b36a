package dev.sluice.channel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.chat.Chat;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes the requests in which Slack tells of a message or a press. */
@Service
public class SlackEvents {
    private static final Duration TOLERANCE = Duration.ofMinutes(5);
    private static final Pattern MARKED = Pattern.compile("<([^<>|]*)(?:\\|([^<>]*))?>");

    /** The others tell of edits, joins and the like. */
    private static final Set<String> SAID = Set.of("", "file_share", "thread_broadcast");

    private final ChannelStore channels;
    private final ChannelInbox inbox;

    SlackEvents(ChannelStore channels, ChannelInbox inbox) {
        this.channels = channels;
        this.inbox = inbox;
    }

    /** What an app for that chat needs, as Slack's own page for making one takes it. */
    public static JsonNode manifest(Chat chat, String origin) {
        String address = "%s/api/v1/channels/%s/events".formatted(origin, ChannelService.SLACK.idFor(chat));
        ObjectNode manifest = Json.parse("""
                { "features": { "app_home": { "messages_tab_enabled": true, "messages_tab_read_only_enabled": false } },
                  "oauth_config": { "scopes": { "bot": ["channels:history", "groups:history", "im:history", "mpim:history", "chat:write",
                    "files:read", "files:write", "users:read", "users:read.email"] } },
                  "settings": { "event_subscriptions": { "bot_events": ["message.channels", "message.groups", "message.im", "message.mpim"] },
                    "interactivity": { "is_enabled": true } } }""").asObject();
        manifest.putObject("display_information")
                .put("name", Texts.head(chat.trigger().shownName(), 35));
        manifest.withObjectProperty("features")
                .putObject("bot_user")
                .put("display_name", Texts.head(chat.trigger().shownName(), 35));
        manifest.withObjectProperty("settings").forEach(part -> part.asObject().put("request_url", address));
        return manifest;
    }

    /** Gives the answer's body. Slack sends an event again if this throws or takes over 3 s, and that starts nothing twice. */
    public JsonNode receive(UUID id, String timestamp, String signature, byte[] body) throws InterruptedException {
        String text = new String(body, UTF_8);
        boolean isPress = text.startsWith("payload=");
        // Slack asks this while the app is being made, when Sluice can't have its secret yet.
        if (!isPress
                && body.length < 1_000
                && Json.tryParse(text)
                        .orElse(Json.NULL)
                        .path("type")
                        .stringValue("")
                        .equals("url_verification"))
            return Json.copy(Json.parse(text)).retain("challenge");
        Channel channel = channels.find(id)
                .filter(found -> found.service() == ChannelService.SLACK)
                .orElseThrow(() -> Failure.notFound("channel", id));
        requireSigned(channel, timestamp, signature, text);
        Optional<? extends Incoming> incoming = isPress
                ? press(Json.parse(HookRequest.fields(text).path("payload").asString("")))
                : message(Json.parse(text).path("event"), channel.bot());
        if (incoming.isPresent() && !channels.areOff()) inbox.take(channel, incoming.get());
        return Json.object();
    }

    private static void requireSigned(Channel channel, String timestamp, String signature, String body) {
        String expected = "v0="
                + new HmacUtils("HmacSHA256", channel.access().signingSecret())
                        .hmacHex("v0:%s:%s".formatted(timestamp, body));
        if (!timestamp.matches("\\d{1,12}")
                || Duration.between(Instant.ofEpochSecond(Long.parseLong(timestamp)), Instant.now())
                                .abs()
                                .compareTo(TOLERANCE)
                        > 0
                || !MessageDigest.isEqual(expected.getBytes(UTF_8), signature.getBytes(UTF_8)))
            throw new Failure(
                    Failure.UNAUTHENTICATED,
                    "The signature doesn't match this channel's signing secret, or is over 5 minutes old.");
    }

    private static Optional<Incoming.Press> press(JsonNode payload) {
        JsonNode action = payload.at("/actions/0");
        return ValueType.id(action.path("value").stringValue(""))
                .filter(_ -> payload.path("type").stringValue("").equals("block_actions"))
                .map(approval -> new Incoming.Press(
                        payload.at("/user/id").stringValue(""),
                        approval,
                        action.path("action_id").stringValue("").equals(Incoming.APPROVE),
                        (payload.at("/channel/id").stringValue("") + " "
                                        + payload.at("/message/thread_ts").stringValue(""))
                                .strip()));
    }

    /** Not app_mention, which may lack the message's files, and comes again when that is edited. */
    private static Optional<Incoming.Message> message(JsonNode event, Messenger.Bot bot) {
        String sender = event.path("user").stringValue("");
        if (!event.path("type").stringValue("").equals("message")
                || !SAID.contains(event.path("subtype").stringValue(""))
                || event.hasNonNull("bot_id")
                || sender.isEmpty()
                || sender.equals(bot.user())) return Optional.empty();
        String channel = event.path("channel").stringValue("");
        String time = event.path("ts").stringValue("");
        String text = event.path("text").stringValue("");
        return Optional.of(new Incoming.Message(
                channel + " " + time,
                channel + " " + event.path("thread_ts").stringValue(time),
                sender,
                asTyped(text, bot),
                event.path("files")
                        .valueStream()
                        .map(file -> new Incoming.File(
                                file.path("name").stringValue("file"),
                                file.path("mimetype").stringValue(null),
                                file.path("url_private").stringValue("")))
                        .toList(),
                event.path("channel_type").stringValue("").equals("im") || text.contains("<@" + bot.user()),
                Json.NULL,
                Instant.ofEpochSecond(NumberUtils.toInt(time.split("\\.", 2)[0]))));
    }

    /** Slack wraps each link and address that was typed. */
    private static String asTyped(String text, Messenger.Bot bot) {
        return MARKED.matcher(text)
                .replaceAll(marked -> {
                    String target = marked.group(1).replaceFirst("^mailto:", "");
                    String label = marked.group(2);
                    if (target.equals("@" + bot.user())) return "";
                    return Matcher.quoteReplacement(
                            label == null || target.contains(label) ? target : "%s (%s)".formatted(label, target));
                })
                .replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&amp;", "&")
                .strip();
    }
}
