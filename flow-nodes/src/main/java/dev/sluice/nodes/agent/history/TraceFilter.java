package dev.sluice.nodes.agent.history;

import dev.sluice.flow.Tool;
import dev.sluice.flow.Visibility;
import dev.sluice.nodes.agent.call.ModelFunction;
import dev.sluice.value.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Filters a conversation's stored traces down to what its agent may see now. Each trace lists what was visible when it was written. If some of
 * that is hidden now, or the trace has no list, the hidden values are removed from its results, along with whatever may have been derived from
 * them. The stored traces are not changed.
 */
public final class TraceFilter {
    /** In a trace: the properties that its agent could see. */
    static final String VISIBLE = "visible";

    /** In a trace's summary: the functions that its agent had. */
    static final String FUNCTIONS = "functions";

    public static final String LEFT_OUT =
            "[Left out, as it may hold something that you can't see. Call a tool again if you need it.]";
    private static final List<String> ROUNDS = List.of("before", "after");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]{2,}");

    private final Map<String, ModelFunction> functions;
    private final List<Tool> tools;
    private final Set<String> visible = new TreeSet<>();

    public TraceFilter(Map<String, ModelFunction> functions, List<Tool> tools) {
        this.functions = functions;
        this.tools = tools;
        functions.values().stream()
                .flatMap(function -> Stream.ofNullable(function.function().visibility()))
                .flatMap(Visibility::properties)
                .forEach(visible::add);
    }

    JsonNode visible() {
        return Json.of(visible);
    }

    JsonNode functions() {
        return Json.of(new TreeSet<>(functions.keySet()));
    }

    /** Copies of a conversation's traces, in their order. */
    List<JsonNode> apply(List<JsonNode> stored) {
        List<JsonNode> traces = stored.stream().map(JsonNode::deepCopy).toList();
        List<ObjectNode> toolless = traces.stream()
                .flatMap(TraceFilter::calls)
                .filter(call -> !isOffered(call.path("name").stringValue("")))
                .toList();
        toolless.forEach(TraceFilter::leaveOut);
        List<JsonNode> outdated = traces.stream().filter(this::isOutdated).toList();
        List<ObjectNode> calls = outdated.stream().flatMap(TraceFilter::calls).toList();

        Set<String> hidden = new HashSet<>();
        calls.forEach(call -> narrow(call, hidden));
        // The model may have passed a value on to any other tool.
        if (!hidden.isEmpty())
            calls.stream()
                    .filter(call -> wordsIn(call).anyMatch(hidden::contains))
                    .forEach(TraceFilter::leaveOut);

        for (JsonNode trace : outdated) {
            trace.asObject().remove(HistoryReader.SUMMARY);
            if (trace.path("aside").isString()) trace.asObject().put("aside", LEFT_OUT);
        }
        for (JsonNode trace : traces) {
            JsonNode had = trace.path(HistoryReader.SUMMARY).path(FUNCTIONS);
            if (trace.isObject() && (had.isArray() ? !functions.keySet().containsAll(texts(had)) : !toolless.isEmpty()))
                trace.asObject().remove(HistoryReader.SUMMARY);
        }
        return traces;
    }

    private boolean isOutdated(JsonNode trace) {
        return trace.isObject()
                && (trace.has(VISIBLE) ? !visible.containsAll(texts(trace.get(VISIBLE))) : !visible.isEmpty());
    }

    private boolean isOffered(String function) {
        return functions.containsKey(function) || tools.stream().anyMatch(tool -> tool.mayLoad(function));
    }

    /** @param hidden gets the words that only the removed values had */
    private void narrow(ObjectNode call, Set<String> hidden) {
        ModelFunction function = functions.get(call.path("name").stringValue(""));
        Visibility visibility = function == null ? null : function.function().visibility();
        if (function == null || visibility == null) return;
        JsonNode input = call.path("input");
        JsonNode result = visibility
                .narrow(input, result(call))
                .filter(_ -> input.isObject())
                .orElse(null);
        if (result == null) {
            leaveOut(call);
            return;
        }
        Set<String> removed = wordsIn(call).collect(Collectors.toCollection(HashSet::new));
        ObjectNode known = Json.object();
        input.forEachEntry((name, value) -> {
            if (function.takes(name)) known.set(name, value);
        });
        call.set("input", known).put("result", Json.text(result));
        wordsIn(call).forEach(removed::remove);
        hidden.addAll(removed);
    }

    /** An error, and a result that was cut off, are text. */
    private static JsonNode result(JsonNode call) {
        String text = call.path("result").stringValue("");
        return Json.tryParse(text).orElse(Json.of(text));
    }

    /** Removes a call's input and result. The call itself stays, or the model would think that the work was never done. */
    private static void leaveOut(ObjectNode call) {
        call.set("input", Json.object()).put("result", LEFT_OUT);
    }

    private static Stream<ObjectNode> calls(JsonNode trace) {
        return ROUNDS.stream()
                .flatMap(key -> trace.path(key).valueStream())
                .flatMap(JsonNode::valueStream)
                .filter(call -> !call.path("result").stringValue("").isBlank())
                .map(JsonNode::asObject);
    }

    private static Stream<String> wordsIn(ObjectNode call) {
        return Stream.concat(values(call.path("input")), values(result(call)))
                .flatMap(text -> WORD.matcher(text).results())
                .map(MatchResult::group);
    }

    private static Stream<String> values(JsonNode json) {
        if (json.isContainer()) return json.valueStream().flatMap(TraceFilter::values);
        return json.isString() || json.isNumber() ? Stream.of(Json.spliced(json)) : Stream.empty();
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(Json::spliced).toList();
    }
}
