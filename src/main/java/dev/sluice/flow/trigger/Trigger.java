package dev.sluice.flow.trigger;

import dev.sluice.flow.Action;
import dev.sluice.flow.check.Check;
import dev.sluice.script.BindingClock;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts an action when something happens. */
public sealed interface Trigger permits HttpTrigger, Schedule, DataChange, ChatTrigger, McpTrigger {
    String ID =
            "What it is known by from one version to the next, with its state, its users and its conversations. It is filled in on save.";

    /** Null until it has been saved, and in versions from before triggers had ids. */
    @Nullable
    String id();

    String title();

    /** Null where runs act as whoever has the key. */
    @Nullable
    RunAs account();

    default List<HighRisk> allowHighRisk() {
        return List.of();
    }

    /** For a trigger whose runs have nobody to ask. */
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

    /** What it takes up, and so no other trigger may have. */
    default Optional<String> claim() {
        return Optional.empty();
    }

    /** The names that it puts in its action's scope. */
    default List<String> names() {
        return List.of();
    }

    /** The names that its own bindings see, as there is no run yet. */
    default List<String> namesInSettings(Action action) {
        return BindingClock.after("$user");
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
