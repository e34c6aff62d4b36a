package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Extensible;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.UnknownKind;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Starts an action when something happens. A new type of trigger is a {@link PollingTrigger}, which a {@link Poller} holds. */
@Extensible(unknown = Trigger.Unknown.class)
public sealed interface Trigger
        permits HttpTrigger,
                Schedule,
                DataChange,
                ChatTrigger,
                McpTrigger,
                FormTrigger,
                FailureTrigger,
                Polled,
                Trigger.Unknown {
    /** It keeps its id, and so its automation's state, for when its plug-in is back. */
    @Inline
    @Kind(name = "unknown", label = "Unknown trigger", icon = "unplug", help = UnknownKind.HELP)
    record Unknown(JsonNode json) implements Trigger, UnknownKind {
        @Override
        public @Nullable String id() {
            return json.path("id").stringValue(null);
        }

        @Override
        public String title() {
            return typeName();
        }

        /** Plug-ins add only triggers that poll. If this one is turned on now, it is due as soon as its plug-in is back. */
        @Override
        public Optional<Instant> firstDue(Supplier<ZoneId> usual, Instant now) {
            return Optional.of(now);
        }

        @Override
        public @Nullable RunAs serviceAccount() {
            return null;
        }
    }

    String ID =
            "What it is known by from one version to the next, with its state, its users and its conversations. It is filled in on save.";

    String RETRIES =
            "How often a step that fails on a passing fault is made again: after 5 s, 30 s, 3 min, 18 min and then each hour.";

    /** Null until it has been saved, and in versions from before triggers had ids. */
    @Nullable
    String id();

    default Kind kind() {
        return Kinds.kind(getClass());
    }

    String title();

    /** Once it is published, and so the zone that it goes by is known. */
    default String title(ZoneId zone) {
        return title();
    }

    /** @param usual that of its account, or else the installation's */
    default ZoneId zone(ZoneId usual) {
        return usual;
    }

    /** Its times, if the calendar sets them. The usual zone is read from the database, so only if it is needed. */
    default Optional<ScheduleTimes> times(Supplier<ZoneId> usual) {
        return Optional.empty();
    }

    /** When it is first due after it is published or turned on, if a timer starts it. */
    default Optional<Instant> firstDue(Supplier<ZoneId> usual, Instant now) {
        return times(usual).flatMap(timing -> timing.next(now));
    }

    /** The class whose objects it hands to its runs, and which its account must therefore be able to read. */
    default Optional<ClassRef> watchedClass() {
        return Optional.empty();
    }

    static Stream<ClassRef> watchedBy(Action action) {
        return action.triggers().stream().flatMap(trigger -> trigger.watchedClass().stream());
    }

    /** Null where runs act as whoever has the key. */
    @Nullable
    RunAs serviceAccount();

    default List<HighRisk> allowHighRisk() {
        return List.of();
    }

    /** Whether someone waits for each of its runs, who is told if it fails. */
    default boolean hasCallers() {
        return this instanceof HttpTrigger
                || this instanceof ChatTrigger
                || this instanceof McpTrigger
                || this instanceof FormTrigger;
    }

    /** Whether its runs have no person behind them who could approve a call. */
    default boolean hasNobodyToAsk() {
        return !(this instanceof ChatTrigger) && serviceAccount() != null;
    }

    /** Refuses high-risk tools that it doesn't list. It is for a trigger whose runs have nobody to ask. */
    default void requireHighRiskAllowed(Check check) {
        List<String> unasked = HighRisk.reachedFrom(check.context()).stream()
                .filter(tool -> Named.find(allowHighRisk(), tool).isEmpty())
                .toList();
        if (!unasked.isEmpty())
            check.problem(
                    this,
                    "allowHighRisk",
                    "This trigger has nobody to ask before the high-risk tool %s runs. List it in allowHighRisk, or give it approvers."
                            .formatted(String.join(", ", unasked)));
    }

    /** Its address, such as an endpoint's method and path, which no other trigger may have. */
    default Optional<String> claim() {
        return Optional.empty();
    }

    /** The setting that is at fault if another trigger has its claim. */
    default String claimSetting() {
        return "type";
    }

    /** The names that it puts in its action's scope. */
    default List<String> names() {
        return List.of();
    }

    /** The names that its own bindings see, as there is no run yet. */
    default List<String> namesInSettings(Action action) {
        return BindingClock.after("$user", Env.NAME);
    }

    default void checkOrigins(List<String> origins, Check check) {
        origins.stream()
                .filter(origin -> !origin.matches("https?://(\\*\\.)?([a-z0-9.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?"))
                .findFirst()
                .ifPresent(wrong -> check.problem(
                        this,
                        "origins",
                        "%s is no origin. One is like https://shop.example: in lower case, with no path and no slash at its end."
                                .formatted(Json.quoted(wrong))));
    }

    /** Where no caller can be told of a missing param, publishing is refused. */
    default void requireParams(Collection<String> given, String key, Check check) {
        check.context().action().params().stream()
                .filter(param -> param.isNeeded() && !given.contains(param.name()))
                .forEach(param -> check.problem(
                        this,
                        key,
                        "The action needs the param %s, and this trigger doesn't give it.".formatted(param.name())));
    }
}
