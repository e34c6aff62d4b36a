package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.ModelOverride;
import dev.sluice.model.Model;
import dev.sluice.model.ToolCall;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The iteration at which a past run is forked, and what is different from there on. What is left out stays as it was. */
public record Fork(
        @Help("The id or the path of an Agent node. It can be left out if only one agent got to that iteration.")
        @Nullable
        String agent,

        @Help("The model is asked again for this one.") @Range(min = 1) @Default("1")
        int iteration,

        @Nullable String model,

        @Help("All of the system prompt, as the log shows it.") @Nullable
        String system,

        @Nullable String task,
        List<ToolResult> toolResults) {
    public record ToolResult(
            @Help("That of a tool.finished event of one of this agent's earlier iterations.")
            int seq,

            @Help("What the model reads. Text is given as it is.")
            JsonNode output) {}

    /** The entry of the model request from which the fork runs live. */
    Entry pointIn(List<Entry> entries) {
        Set<String> agents = entries.stream()
                .filter(entry -> entry.is(Event.AgentStarted.class))
                .map(Entry::path)
                .collect(Collectors.toSet());
        List<Entry> found = entries.stream()
                .filter(entry -> entry.is(Event.ModelRequested.class)
                        // Only an iteration's first request, and not a retry or one to a fallback model.
                        && entry.step().equals("request")
                        && entry.path().endsWith("/" + iteration)
                        && agents.contains(Json.parent(entry.path())))
                .filter(entry -> agent == null
                        || (agents.contains(agent)
                                ? agent.equals(Json.parent(entry.path()))
                                : agent.equals(entry.node())))
                .toList();
        if (found.size() == 1) return found.getFirst();
        if (found.isEmpty())
            throw Failure.validation("No %s got to iteration %d in this run."
                    .formatted(agent == null ? "agent" : "agent " + Json.quoted(agent), iteration));
        throw Failure.validation("Several agents got to iteration %d, so agent must say which. %s"
                .formatted(
                        iteration,
                        Texts.choices(found.stream()
                                .map(entry -> Json.parent(entry.path()))
                                .toList())));
    }

    /** @param entries the run's entries up to and including the one that {@link #pointIn} gives */
    ModelOverride override(List<Entry> entries, CatalogSnapshot snapshot) {
        String path = Json.parent(entries.getLast().path());
        Model other = model == null ? null : snapshot.model(model).orElse(null);
        if (model != null && other == null)
            throw Failure.validation("There is no model %s. %s"
                    .formatted(
                            Json.quoted(model), Texts.choices(snapshot.models().keySet())));
        if (task != null && task.isBlank()) throw Failure.validation("task can't be empty.");
        Event.Briefing told = entries.reversed().stream()
                .filter(entry -> entry.is(Event.ModelRequested.class)
                        && Json.parent(entry.path()).equals(path))
                .flatMap(entry -> Stream.ofNullable(
                        entry.outcome(Event.ModelRequested.class).briefing()))
                .findFirst()
                .orElseThrow();
        return new ModelOverride(
                path,
                iteration,
                other == null ? null : ShapeWriter.write(other),
                system == null && task == null
                        ? null
                        : new ModelOverride.Prompts(
                                requireNonNullElse(system, told.withDate()),
                                requireNonNullElse(task, told.task()),
                                told.task()),
                toolResults.stream()
                        .map(result -> new ModelOverride.Result(
                                call(result.seq(), path, entries),
                                result.output().isString()
                                        ? result.output().stringValue()
                                        : Json.text(result.output())))
                        .toList());
    }

    private static ToolCall call(int seq, String agent, List<Entry> entries) {
        Entry finished = entries.stream()
                .filter(entry -> entry.seq() == seq
                        && entry.is(Event.ToolFinished.class)
                        && Json.parent(Json.parent(entry.path())).equals(agent))
                .findFirst()
                .orElseThrow(() -> Failure.validation(
                        "%d is not the seq of a tool.finished of that agent before that iteration.".formatted(seq)));
        String iteration = Json.parent(finished.path());
        return entries.stream()
                .filter(entry ->
                        entry.is(Event.ModelReplied.class) && entry.path().equals(iteration))
                .findFirst()
                .orElseThrow()
                .outcome(Event.ModelReplied.class)
                .reply()
                .calls()
                .get(Integer.parseInt(finished.path().substring(iteration.length() + 1)) - 1);
    }
}
