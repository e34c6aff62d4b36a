package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.flow.variable.Delta;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One finished verb of a run. This is a stored format: add to it, and change nothing.
 *
 * @param flow set where the entry is from another flow than the run's own
 * @param event the type of {@code result}, if that is an {@link Event}
 * @param stop set if the verb was stopped: the {@link Stop#by}
 * @param deltas what it did to variables and data sources
 * @param changes what it did to the database
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Entry(
        int seq,
        Instant at,
        String path,
        String step,
        Verb verb,
        @Nullable String node,
        @Nullable UUID flow,
        @Nullable String event,
        @Nullable JsonNode result,
        Failure.@Nullable Info error,
        @Nullable String stop,
        @Nullable List<Staged> deltas,
        @Nullable List<Change> changes,
        @JsonProperty("dealings") @Nullable RecordedEffects effects) {
    /** Ends the name of the entry that says that a call which can't be repeated is about to be made. */
    public static final String MARK = ".sending";

    private static final List<Class<? extends Event>> LIFECYCLE = List.of(
            Event.RunStarted.class,
            Event.RunQueued.class,
            Event.RunWaiting.class,
            Event.RunContinued.class,
            Event.RunReleased.class,
            Event.RunResumed.class,
            Event.RunFinished.class);

    private static final Map<String, Class<?>> EVENTS =
            Stream.of(Event.class.getPermittedSubclasses()).collect(Collectors.toMap(Event.TYPES::get, type -> type));

    public enum Verb {
        STEP,
        READ,
        WRITE,
        CALL,
        AWAIT
    }

    /** @param scope the path at which the name came into scope */
    public record Staged(String scope, String name, Delta delta) {}

    public String key() {
        return key(path, step);
    }

    public static String key(String path, String step) {
        return path + ":" + step;
    }

    /** Whether it is what happened to the run, rather than a verb of it. */
    @JsonIgnore
    public boolean isNote() {
        return step.startsWith("#");
    }

    /** Gives what the verb gave, or throws what it threw. */
    public <T> T outcome(Class<T> type) {
        return outcome(result, error, stop, type);
    }

    public static <T> T outcome(
            @Nullable JsonNode result, Failure.@Nullable Info error, @Nullable String stop, Class<T> type) {
        if (error != null) throw new Failure(error);
        // A tree would be copied.
        if (stop == null && type == JsonNode.class && !(result instanceof tools.jackson.databind.node.POJONode))
            return type.cast(Json.of(result));
        if (stop != null) throw new Stop(stop);
        long copy = result instanceof tools.jackson.databind.node.POJONode ? 0 : Sizes.of(result);
        if (copy > CountedBuffer.FREE) Memory.take(copy);
        return Json.MAPPER.treeToValue(requireNonNullElse(result, Json.NULL), type);
    }

    public boolean is(Class<? extends Event> type) {
        return Event.TYPES.get(type).equals(event);
    }

    public Optional<Event> asEvent() {
        return Optional.ofNullable(EVENTS.get(event)).map(type -> (Event) outcome(type));
    }

    public List<Staged> allDeltas() {
        return requireNonNullElse(deltas, List.of());
    }

    public List<Change> allChanges() {
        return requireNonNullElse(changes, List.of());
    }

    public List<Exchange> exchanges() {
        return effects == null ? List.of() : effects.all();
    }

    /** For a fork's journal. What says nothing of the fork is left blank, so that every entry keeps its {@code seq}. */
    public Entry copiedAt(Instant now) {
        if (step.endsWith(MARK) || LIFECYCLE.stream().anyMatch(this::is)) return note(seq, now, null, null);
        return new Entry(seq, now, path, step, verb, node, flow, event, result, error, stop, deltas, changes, effects);
    }

    public Entry with(List<Staged> others) {
        return new Entry(seq, at, path, step, verb, node, flow, event, result, error, stop, others, changes, effects);
    }

    /** At another place in the journal. */
    public Entry numbered(int other) {
        return new Entry(other, at, path, step, verb, node, flow, event, result, error, stop, deltas, changes, effects);
    }

    /** The same verb, if it had thrown that. */
    public Entry failed(Failure failure) {
        return new Entry(seq, at, path, step, verb, node, flow, null, null, failure.info(), null, null, null, null);
    }

    /** One of the run as a whole. */
    public static Entry note(int seq, Instant at, Event event) {
        return new Entry(
                seq,
                at,
                "",
                "#" + seq,
                Verb.STEP,
                null,
                null,
                Event.TYPES.get(event.getClass()),
                new tools.jackson.databind.node.POJONode(event),
                null,
                null,
                null,
                null,
                null);
    }

    /** One that is no verb and no event. */
    public static Entry note(int seq, Instant at, @Nullable JsonNode result, @Nullable List<Change> changes) {
        return new Entry(seq, at, "", "#" + seq, Verb.STEP, null, null, null, result, null, null, null, changes, null);
    }
}
