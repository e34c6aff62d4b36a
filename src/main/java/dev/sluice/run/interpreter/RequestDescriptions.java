package dev.sluice.run.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.connect.McpTarget;
import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.ModelRequest;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Mail;
import dev.sluice.run.journal.Exchange;
import dev.sluice.script.Program;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Each kind of request in the one spelling that a replay compares and a person reads. This is a stored format. */
public final class RequestDescriptions {
    private static final int LONGEST_TEXT = 20_000;
    private static final int LONGEST_LIST = 20;

    private RequestDescriptions() {}

    static ObjectNode objects(Query query) {
        ObjectNode request = Json.object().put("class", query.from().name()).set("filter", conditions(query.filter()));
        query.sort()
                .keys()
                .forEach(key -> request.withArrayProperty("sort")
                        .add(key.property() + (key.descending() ? " descending" : "")));
        if (query.offset() > 0) request.put("offset", query.offset());
        return request.put("limit", query.limit());
    }

    static JsonNode figure(Query query, String function) {
        return Json.object()
                .put("class", query.from().name())
                .set("filter", conditions(query.filter()))
                .put("function", function);
    }

    private static ArrayNode conditions(Filter filter) {
        ArrayNode all = Json.array();
        switch (filter) {
            case Filter.All(List<Filter> parts) -> parts.forEach(part -> all.addAll(conditions(part)));
            case Filter.Any(List<Filter> parts) ->
                all.addObject()
                        .putArray("any")
                        .addAll(parts.stream()
                                .map(RequestDescriptions::conditions)
                                .toList());
            case Filter.Words search -> all.addObject().put("fullText", String.join(" ", search.words()));
            case Filter.Test test -> {
                List<String> values =
                        test.values().stream().map(Json::text).sorted().toList();
                all.add(brief("%s %s %s"
                        .formatted(
                                test.property(),
                                test.op(),
                                values.size() > LONGEST_LIST
                                        ? "%d values (%s)".formatted(values.size(), digest(Json.bytes(values)))
                                        : String.join(", ", values))
                        .strip()));
            }
        }
        return all;
    }

    /** @param stored by id, the objects as they were. A value that an update leaves as it was is no change */
    public static JsonNode of(List<Write> writes, Map<String, JsonNode> stored) {
        return changes(writes.stream()
                .map(write -> {
                    JsonNode before = stored.getOrDefault(write.id(), Json.object());
                    return switch (write) {
                        case Write.Create create ->
                            new Change(write.dataClass().name(), write.id(), "create", Json.NULL, create.object());
                        case Write.Update update ->
                            new Change(
                                    write.dataClass().name(),
                                    write.id(),
                                    "update",
                                    before,
                                    update.values().on(before));
                        case Write.Delete _ ->
                            new Change(write.dataClass().name(), write.id(), "delete", before, Json.NULL);
                    };
                })
                .toList());
    }

    public static JsonNode changes(List<Change> changes) {
        ArrayNode all = Json.array();
        changes.stream().sorted(Comparator.comparing(Change::id)).forEach(change -> {
            ObjectNode one = all.addObject()
                    .put("op", change.op())
                    .put("class", change.objectClass())
                    .put("id", change.id());
            if (change.after().isNull()) return;
            ObjectNode values = Json.object().setAll(change.after().asObject()).retain(change.changed());
            one.set("values", change.before().isNull() ? values.removeNulls() : values);
        });
        return all;
    }

    public static JsonNode file(JsonNode object) {
        return Json.object().set("id", object.path("id")).set("name", object.path("name"));
    }

    static JsonNode of(FileContent file) {
        return file.facts().put("digest", digest(file.bytes()));
    }

    /** The prompts and the tools' results are in events, which are compared too. */
    static JsonNode of(ModelRequest turn) {
        return Json.object()
                .put("model", turn.model().name())
                .setAll(Json.of(turn.tuning()).asObject())
                .put("messages", turn.messages().size());
    }

    static JsonNode of(HttpRequest request) {
        ObjectNode all = Json.object()
                .put("method", request.method())
                .put("url", request.url().toString());
        request.query()
                .forEach(pair -> all.withArrayProperty("query").add(pair.getKey() + "=" + text(pair.getValue())));
        request.headers()
                .forEach((name, value) -> all.withObjectProperty("headers").put(name, text(value)));
        request.body().ifPresent(body -> all.put("body", brief(new String(body, UTF_8))));
        return all;
    }

    static ObjectNode of(McpTarget server) {
        ObjectNode all = Json.object().put("server", server.name());
        return switch (server) {
            case McpTarget.At at -> all.put("url", at.url().toString());
            case McpTarget.Connected connected -> all.put("account", connected.account());
        };
    }

    static JsonNode of(McpTarget server, String tool, JsonNode input) {
        return of(server).put("tool", tool).put("body", brief(Json.text(input)));
    }

    /** A recording has no files' content, so of those only the names count. */
    static JsonNode of(Program program) {
        ObjectNode all = Json.object()
                .put("language", program.language().toString())
                .put("code", brief(program.code()))
                .set("files", Json.of(program.files().keySet()));
        program.names()
                .forEach(name -> all.withObjectProperty("objects")
                        .put(name, digest(requireNonNull(program.files().get(name + ".json")))));
        return all;
    }

    private static String text(HttpValue value) {
        return switch (value) {
            case HttpValue.Plain plain -> brief(plain.text());
            case HttpValue.Secret secret -> "%s[secret %s]".formatted(secret.prefix(), secret.name());
            case HttpValue.Unsaved unsaved -> unsaved.prefix() + "[secret]";
        };
    }

    static JsonNode mail(List<String> to, String subject, String body, List<Mail.Attachment> attachments) {
        return Json.object()
                .set("to", Json.of(to))
                .put("subject", brief(subject))
                .put("body", brief(body))
                .set(
                        "attachments",
                        Json.of(attachments.stream().map(Mail.Attachment::name).toList()));
    }

    static JsonNode run(FlowContext context, Arguments params, @Nullable Assignment assignment) {
        ObjectNode run = Json.object()
                .put("flow", context.flow().name())
                .put("action", context.action().name())
                .put("params", brief(Json.text(params.toJson())));
        return assignment == null
                ? run
                : run.put("agent", assignment.agent())
                        .put("task", brief(assignment.task()))
                        .put("model", assignment.model());
    }

    static ObjectNode of(DataClass files, Filter filter) {
        return Json.object().put("class", files.name()).set("filter", conditions(filter));
    }

    static JsonNode code(String job) {
        return Json.of(digest(job.getBytes(UTF_8)));
    }

    /** What an event tells of the model's conversation, or of what a caller gets. */
    public static Optional<Exchange> in(Event event) {
        return Optional.ofNullable(
                switch (event) {
                    case Event.ModelRequested request -> {
                        ObjectNode told = Json.object().put("model", request.model());
                        if (request.briefing() != null)
                            told.setAll(Json.of(request.briefing()).asObject());
                        yield new Exchange(
                                Exchange.Gate.PROMPT,
                                told.set("added", Json.of(requireNonNullElse(request.added(), List.of()))));
                    }
                    case Event.ToolFinished tool ->
                        new Exchange(
                                Exchange.Gate.TOOL,
                                Json.object()
                                        .put("name", tool.name())
                                        .set("output", tool.output())
                                        .put("error", tool.error()));
                    case Event.ApprovalRequested asked ->
                        new Exchange(
                                Exchange.Gate.APPROVAL,
                                Json.object()
                                        .put("name", asked.question().tool())
                                        .set("input", asked.question().input())
                                        .set(
                                                "approvers",
                                                Json.of(asked.question().approvers())));
                    case Event.Responded responded -> new Exchange(Exchange.Gate.RESPONSE, Json.of(responded));
                    default -> null;
                });
    }

    public static JsonNode ending(Event.RunFinished finished) {
        Failure.Info error = finished.error();
        return Json.object()
                .put("status", finished.status())
                .set("result", Json.of(finished.result()))
                .put("error", error == null ? null : "%s (%s)".formatted(error.message(), error.code()));
    }

    private static String brief(String text) {
        return text.length() <= LONGEST_TEXT
                ? text
                : "%s… (%s, %s)"
                        .formatted(
                                Texts.head(text, LONGEST_TEXT),
                                Texts.count(text.length(), "character"),
                                digest(text.getBytes(UTF_8)));
    }

    private static String digest(byte[] bytes) {
        return DigestUtils.sha256Hex(bytes).substring(0, 16);
    }
}
