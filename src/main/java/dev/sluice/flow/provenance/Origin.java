package dev.sluice.flow.provenance;

import dev.sluice.data.classes.Property;
import java.util.List;

/** Something that a value can come from. */
sealed interface Origin {
    /**
     * What the action is called with: a param, an input data source, {@code $request} or {@code $change}.
     *
     * @param steps the keys that lead to the part of it
     */
    record Given(String name, List<String> steps) implements Origin {}

    /** @param isQueried the action reads it from the database itself */
    record Stored(String objectClass, Property property, boolean isQueried) implements Origin {}

    /** JavaScript, which may have made anything of its names. */
    record Computed() implements Origin {}

    /** What a node got from outside, or an error. */
    record Answer(boolean isPrivate) implements Origin {}

    /** @param agent the id of the node whose outputs have it */
    record AgentOutput(String flow, String action, String agent) implements Origin {}

    /** A variable or a data source of the action, as one of an agent's tools writes it. */
    record WrittenByModel(String name, List<String> steps) implements Origin {}
}
