package dev.sluice.debug;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Restart;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.StepPin;
import dev.sluice.flow.edit.NameUses;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.rehearsal.PastRun;
import dev.sluice.rehearsal.PastRuns;
import dev.sluice.run.interpreter.NamesAtNode;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.log.RunUpdate;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Help;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads from a run's journal what its steps were given and what they did. Nothing is stored for this, so it costs a run nothing. */
@Service
public class Steps {
    private static final int CHARACTERS = 50_000;
    private static final int CHARACTERS_IN_EVENTS = 4_000;
    private static final int MAX_PATHS = 1_000;
    private static final String TO = "see the data of a run's steps";

    /** A step, by its path or by its node. */
    public record Wanted(
            @Help("That of its events.") @Nullable String path,

            @Help(
                    "The id of a node of the run's flow, in place of path. Of several times that it ran, that nearest to where the run broke off is taken, or else the first.")
            @Nullable
            String node,

            @Help("The action that has the node, if that is not the run's own.") @Nullable
            String action) {}

    private final PastRuns pastRuns;
    private final StepPins pins;

    Steps(PastRuns pastRuns, StepPins pins) {
        this.pastRuns = pastRuns;
        this.pins = pins;
    }

    public boolean maySee(User caller, UUID run) {
        return Failure.attempt(() -> pastRuns.openToDebug(caller, run, TO)).isPresent();
    }

    /** Nothing if the node didn't run, or hasn't ended yet. */
    public Optional<StepData> find(User caller, UUID run, Wanted wanted) {
        PastRun past = pastRuns.openToDebug(caller, run, TO);
        var nodes = new NodeRuns(past.flowId(), past.journal().events(1));
        return pick(past, nodes, wanted).map(node -> dataOf(caller, past, nodes, node));
    }

    private static Optional<NodeRun> pick(PastRun past, NodeRuns nodes, Wanted wanted) {
        past.beginning();
        if ((wanted.path() == null) == (wanted.node() == null))
            throw Failure.validation("Name the step by either path or node.");
        Optional<NodeRun> found = wanted.path() != null
                ? nodes.at(wanted.path())
                : StepFinder.nearest(
                        nodes.of(Restart.key(
                                past.flowId(),
                                requireNonNullElse(wanted.action(), past.run().action()),
                                requireNonNull(wanted.node()))),
                        StepFinder.near(null, past, nodes));
        if (found.filter(node -> !past.edits(node.flow)).isPresent())
            throw Failure.permission("That step is in a flow that you don't edit.");
        return found.filter(node -> node.finished != null);
    }

    StepData dataOf(User caller, PastRun past, NodeRuns nodes, NodeRun node) {
        var effects = new StepEffects(past.run().rehearsal(), CHARACTERS);
        past.journal()
                .entries(node.first)
                .takeWhile(entry -> entry.seq() <= node.last)
                .filter(entry -> Restart.isWithin(entry.path(), node.path)
                        && past.edits(requireNonNullElse(entry.flow(), past.flowId())))
                .forEach(entry -> {
                    effects.add(entry);
                    effects.addLogLine(entry);
                });
        ObjectNode data = effects.toJson();
        Optional<NamesAtNode.Found> found = namesAt(past, node);
        ObjectNode given = data.putObject("given");
        ObjectNode others = data.putObject("others");
        ObjectNode changed = data.putObject("changed");
        found.ifPresent(names -> {
            Set<String> used = NameUses.readBy(names.node());
            names.before()
                    .forEach((name, value) ->
                            (used.contains(name) ? given : others).set(name, ShownValues.cut(value, CHARACTERS)));
            names.changed().forEach((name, value) -> changed.set(name, ShownValues.cut(value, CHARACTERS)));
            names.sources()
                    .forEach((name, objects) -> changed.set(
                            name,
                            ShownValues.cut(
                                    Json.array()
                                            .addAll(objects.stream()
                                                    .map(TrackedObject::object)
                                                    .toList()),
                                    CHARACTERS)));
        });
        // As in the rest of the log, another user's own chat is not shown.
        RunOrigin origin = past.beginning().origin();
        Optional.ofNullable(origin.chat())
                .map(ChatContext::messages)
                .ifPresent(messages -> Stream.of(given, others, changed).forEach(names -> {
                    if (origin.isPrivate() && !past.account().equals(caller.id())) names.remove(messages);
                }));
        Event.NodeFinished finished = requireNonNull(node.finished);
        data.put("error", finished.error() == null ? null : finished.error().message());
        ObjectNode shown = ShownValues.withoutCredentials(data)
                .asObject()
                .put("action", node.started.action())
                .put("node", node.id)
                .put("path", node.path)
                .set(
                        "paths",
                        Json.of(nodes.of(node.key())
                                .limit(MAX_PATHS)
                                .map(other -> other.path)
                                .toList()))
                .put("status", node.status())
                .put("hasNames", found.isPresent())
                .put("remark", finished.remark());
        shown.putIfAbsent("leftOut", Json.of(0));
        return Json.MAPPER.treeToValue(shown, StepData.class);
    }

    /** Nothing once its flow has been deleted, or if it can no longer be read. */
    private Optional<NamesAtNode.Found> namesAt(PastRun past, NodeRun node) {
        Event.RunStarted started = past.beginning();
        // What it copied had run without this run's pins, and without stopping at a step.
        Restart restart = started.origin().restart();
        RunOrigin origin = restart != null && node.first <= restart.copied()
                ? started.origin().from(restart.withoutDebugging())
                : started.origin();
        return Failure.attempt(() -> pastRuns.contextOf(past))
                .flatMap(context -> NamesAtNode.of(
                        past.run(),
                        new RunInput(started.account(), context, started.params(), origin),
                        past.journal(),
                        node.path,
                        node.first,
                        node.last));
    }

    /** What a step changed, whole, as the values of a pin. */
    public Map<String, JsonNode> resultOf(User caller, UUID run, Wanted wanted) {
        PastRun past = pastRuns.openToDebug(caller, run, TO);
        NodeRun node = pick(past, new NodeRuns(past.flowId(), past.journal().events(1)), wanted)
                .orElseThrow(() -> Failure.conflict("That step didn't run in this run."));
        Map<String, JsonNode> values = new LinkedHashMap<>();
        namesAt(past, node).ifPresent(names -> {
            values.putAll(names.changed());
            names.sources()
                    .forEach((name, objects) -> values.put(
                            name,
                            Json.array()
                                    .addAll(objects.stream()
                                            .map(Steps::asPinned)
                                            .toList())));
        });
        return values;
    }

    /** As a step's values are shown. */
    public static Map<String, JsonNode> shown(Map<String, JsonNode> values) {
        ObjectNode cut = Json.object();
        values.forEach((name, value) -> cut.set(name, ShownValues.cut(value, CHARACTERS)));
        Map<String, JsonNode> shown = new LinkedHashMap<>();
        ShownValues.withoutCredentials(cut).forEachEntry(shown::put);
        return shown;
    }

    /** A new object has only what it was given, so that it is made anew. */
    private static JsonNode asPinned(TrackedObject tracked) {
        List<String> given = tracked.given();
        return given == null
                ? tracked.object()
                : tracked.values(Stream.concat(given.stream(), tracked.changed().stream())
                        .toList());
    }

    /** Pins what a node gave in that run to the same node of the draft, and keeps the answers that it has. */
    public void pin(
            User caller,
            UUID run,
            String flow,
            String action,
            String node,
            @Nullable String path,
            Map<String, JsonNode> answers) {
        Map<String, JsonNode> values =
                resultOf(caller, run, path == null ? new Wanted(null, node, action) : new Wanted(path, null, null));
        if (values.isEmpty())
            throw Failure.conflict("That step changed no variable or data source, so there is nothing to pin.");
        pins.put(caller, flow, action, node, new StepPin(values, answers), run);
    }

    /** For each of these events that ends a node, by its {@code seq}: what that node itself did. Nothing for a caller who may not see it. */
    public Map<Integer, JsonNode> effectsIn(User caller, UUID run, List<RunUpdate.Logged> events) {
        Map<String, Integer> ends = new HashMap<>();
        events.stream()
                .filter(event -> event.event() instanceof Event.NodeFinished)
                .forEach(event -> ends.put(event.path(), event.seq()));
        PastRun past = ends.isEmpty()
                ? null
                : Failure.attempt(() -> pastRuns.openToDebug(caller, run, TO)).orElse(null);
        if (past == null) return Map.of();
        int last = Collections.max(ends.values());
        int first = startOfAll(past.journal(), ends.keySet(), events.getFirst().seq(), last);
        // A chat's messages have events of their own.
        String hidden = Optional.ofNullable(past.beginning().origin().chat())
                .map(ChatContext::messages)
                .orElse("");
        Set<String> nodes = new HashSet<>();
        Map<Integer, StepEffects> effects = new HashMap<>();
        past.journal().entries(first).takeWhile(entry -> entry.seq() <= last).forEach(entry -> {
            if (entry.is(Event.NodeStarted.class)) nodes.add(entry.path());
            if (!past.edits(requireNonNullElse(entry.flow(), past.flowId()))) return;
            Restart.outwards(entry.path())
                    .filter(nodes::contains)
                    .findFirst()
                    .map(ends::get)
                    .map(end -> effects.computeIfAbsent(
                            end, _ -> new StepEffects(past.run().rehearsal(), CHARACTERS_IN_EVENTS)))
                    .ifPresent(own -> {
                        own.add(entry);
                        own.addEdits(entry, hidden);
                    });
        });
        return effects.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        one -> ShownValues.withoutCredentials(one.getValue().toJson())));
    }

    /** Looks back in growing strides, so that reading a long log page by page doesn't read its start each time. */
    private static int startOfAll(JournalReader journal, Set<String> paths, int from, int last) {
        Set<String> missing = new HashSet<>(paths);
        int start = from;
        for (int end = last + 1, stride = 64; ; end = start, start = Math.max(1, start - stride), stride *= 2) {
            int before = end;
            journal.events(start)
                    .takeWhile(entry -> entry.seq() < before)
                    .filter(entry -> entry.is(Event.NodeStarted.class))
                    .forEach(entry -> missing.remove(entry.path()));
            if (missing.isEmpty() || start == 1) return start;
        }
    }
}
