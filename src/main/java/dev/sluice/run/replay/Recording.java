package dev.sluice.run.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.access.User;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.ExchangeCodec;
import dev.sluice.run.journal.RecordedEffects;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * All that a replay needs of a run, which a test keeps a copy of. This is a stored format: add to it, and change nothing.
 *
 * @param order the key of each of its journal's entries, which is empty for what was no verb
 * @param verbs by key, those that had to do with the outside
 */
public record Recording(
        int format,
        String action,
        UUID run,
        Instant startedAt,
        User account,
        Arguments params,
        RunOrigin origin,
        List<String> order,
        Map<String, Verb> verbs,
        JsonNode ending) {
    private static final int FORMAT = 1;
    private static final List<String> NEEDED = List.of(
            "/format",
            "/action",
            "/run",
            "/startedAt",
            "/account/id",
            "/account/roles",
            "/params/values",
            "/params/objects",
            "/origin/names",
            "/origin/terms",
            "/order",
            "/verbs",
            "/ending");

    /** Its outcome is here only where a replay can't work that out. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Verb(
            @Nullable String node,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean inOtherFlow,
            @JsonProperty("dealings") RecordedEffects effects,
            @Nullable JsonNode result,
            Failure.@Nullable Info error,
            @Nullable String stop) {
        static final Verb UNEVENTFUL = new Verb(null, false, RecordedEffects.NONE, null, null, null);

        <T> T outcome(Class<T> type) {
            if (error != null) throw new Failure(error);
            return Json.MAPPER.treeToValue(Json.of(result), type);
        }
    }

    /** From the whole journal of a run that has ended. */
    public static Recording of(Run run, Event.RunStarted started, Stream<Entry> entries) {
        List<String> order = new ArrayList<>();
        Map<String, Verb> verbs = new LinkedHashMap<>();
        var ending = new AtomicReference<>(Json.NULL);
        entries.forEach(entry -> {
            order.add(entry.isNote() ? "" : entry.key());
            if (entry.is(Event.RunFinished.class))
                ending.set(ComparedEvents.ending(entry.outcome(Event.RunFinished.class)));
            Memory.kept(order.getLast());
            if (!entry.isNote()) verb(entry).ifPresent(verb -> verbs.put(entry.key(), Memory.kept(verb)));
        });
        Rehearsal rehearsal = started.origin().rehearsal();
        return new Recording(
                FORMAT,
                run.action(),
                run.id(),
                run.startedAt(),
                started.account(),
                started.params(),
                started.origin().as(rehearsal == null ? null : rehearsal.against(List.of())),
                order,
                verbs,
                requireNonNull(ending.get()));
    }

    private static Optional<Verb> verb(Entry entry) {
        List<Exchange> exchanges = new ArrayList<>(ExchangeCodec.decode(entry));
        boolean wentOut =
                exchanges.stream().anyMatch(exchange -> exchange.answer() == null && exchange.error() == null);
        entry.asEvent().flatMap(ComparedEvents::of).ifPresent(exchanges::add);
        boolean keepsOutcome = wentOut
                || entry.verb() == Entry.Verb.AWAIT
                || (entry.error() != null && entry.error().code().equals(Failure.OUTCOME_UNKNOWN));
        if (entry.effects() == null && exchanges.isEmpty() && !keepsOutcome && entry.stop() == null)
            return Optional.empty();
        RecordedEffects effects = requireNonNullElse(entry.effects(), RecordedEffects.NONE);
        return Optional.of(new Verb(
                entry.node(),
                entry.flow() != null,
                new RecordedEffects(
                        effects.now(), effects.activeMs(), effects.turns(), exchanges.isEmpty() ? null : exchanges),
                keepsOutcome ? entry.result() : null,
                keepsOutcome ? entry.error() : null,
                entry.stop()));
    }

    /** One from a bundle, which anyone may have edited. */
    public static Recording read(JsonNode json) {
        if (json.path("format").intValue(FORMAT) > FORMAT)
            throw Failure.validation("This recording was made by a later release of Sluice.");
        Stream<String> inVerbs = json.path("verbs").propertyStream().flatMap(verb -> {
            String effects = Json.pointer("/verbs", verb.getKey()) + "/dealings";
            return Stream.concat(
                    Stream.of(effects),
                    IntStream.range(0, json.at(effects + "/exchanges").size())
                            .mapToObj(i -> "%s/exchanges/%d/gate".formatted(effects, i)));
        });
        List<String> missing = Stream.concat(NEEDED.stream(), inVerbs)
                .filter(place -> Json.isAbsent(json.at(place)))
                .map(place -> place.substring(1))
                .limit(5)
                .toList();
        if (!missing.isEmpty())
            throw Failure.validation(
                    "This is no whole recording of a run: it lacks %s.".formatted(String.join(", ", missing)));
        try {
            return Json.MAPPER.treeToValue(json, Recording.class);
        } catch (JacksonException e) {
            throw Failure.validation("This recording is damaged at %s."
                    .formatted(e.getPath().stream()
                            .map(step -> requireNonNullElse(step.getPropertyName(), String.valueOf(step.getIndex())))
                            .collect(joining("/"))));
        }
    }

    /** With the {@code $env} values that the run read in place of the installation's own. */
    CatalogSnapshot asSeen(CatalogSnapshot snapshot) {
        Map<String, JsonNode> read = new HashMap<>();
        exchanges()
                .filter(exchange -> exchange.gate().equals(Exchange.ENV))
                .forEach(exchange -> Json.of(exchange.answer()).forEachEntry(read::put));
        return read.isEmpty() ? snapshot : snapshot.with(snapshot.env().with(read));
    }

    public Stream<Exchange> exchanges() {
        return verbs.values().stream().flatMap(verb -> verb.effects().all().stream());
    }
}
