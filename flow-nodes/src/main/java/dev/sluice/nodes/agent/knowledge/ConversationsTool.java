package dev.sluice.nodes.agent.knowledge;

import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.ReadsPastConversations;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "conversations",
        icon = "messages-square",
        help = "Lets the agent search and read its caller's own past conversations: what was said, and no tool's data.")
record ConversationsTool(
        @Help("Only those with the chat that the agent is answering in. Without this, only an admin may add the tool.")
        boolean thisChatOnly)
        implements Tool, ReadsPastConversations {
    private static final int EXCERPT = 500;

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        return List.of(
                ToolFunction.settled(
                        "search_conversations",
                        "Returns the messages that best match some words, from this person's earlier conversations.",
                        List.of(ToolArgument.text("query", 1_000, "", true)),
                        true,
                        (call, input) -> call.step("search", JsonNode.class, scope -> {
                            String query = input.path("query").stringValue();
                            ArrayNode found = Json.array();
                            scope.chats()
                                    .search(query, thisChatOnly)
                                    .forEach(one -> found.addObject()
                                            .put("id", one.conversation().toString())
                                            .put("title", one.title())
                                            .setAll(shown(one, around(query, one.text()))));
                            return found;
                        }),
                        "Searched earlier conversations"),
                ToolFunction.settled(
                        "read_conversation",
                        "Returns the messages of an earlier conversation, some at a time. To go on, give the position after the last.",
                        List.of(
                                ToolArgument.text("id", 100, "", true),
                                ToolArgument.whole(
                                        "position", 0, 1_000_000, "Of the first message. Default: 0.", false)),
                        true,
                        (call, input) ->
                                call.step("read", JsonNode.class, scope -> read(input, scope, session.maxOutput())),
                        "Read an earlier conversation"));
    }

    private JsonNode read(JsonNode input, Scope scope, int room) {
        String id = input.path("id").stringValue();
        List<ConversationAccess.Excerpt> messages = ValueType.id(id)
                .map(known -> scope.chats().read(known, input.path("position").intValue(0), thisChatOnly))
                .orElse(List.of());
        if (messages.isEmpty())
            throw Failure.validation("This person has no conversation with that id, or it has no more messages.");
        return Json.object()
                .put("title", messages.getFirst().title())
                .set(
                        "messages",
                        Json.of(messages.stream()
                                .map(one -> shown(
                                        one, Texts.shorten(one.text(), Math.max(EXCERPT, room / 2 / messages.size()))))
                                .toList()));
    }

    private static ObjectNode shown(ConversationAccess.Excerpt message, String text) {
        return Json.object()
                .put("position", message.position())
                .put("at", message.at().truncatedTo(ChronoUnit.MINUTES).toString())
                .put("role", message.role())
                .put("text", text);
    }

    /** An excerpt that starts a little before the longest query word that the text contains. */
    private static String around(String query, String text) {
        int at = Texts.words(query).stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .flatMap(
                        word -> Pattern.compile(word, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                                .matcher(text)
                                .results()
                                .limit(1))
                .mapToInt(MatchResult::start)
                .findFirst()
                .orElse(0);
        int from = text.length() <= EXCERPT ? 0 : text.lastIndexOf(' ', at - EXCERPT / 4) + 1;
        return (from > 0 ? "…" : "") + Texts.shorten(text.substring(from), EXCERPT);
    }

    @Override
    public Optional<Tool> readOnly() {
        return Optional.of(this);
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                "conversations",
                thisChatOnly ? "Past conversations in this chat" : "All past conversations",
                List.of("search", "read"));
    }
}
