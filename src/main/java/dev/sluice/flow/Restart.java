package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a run goes on from a copy of what another run had finished, maybe on another version. Nodes are named by {@link #key}. This is a stored format.
 *
 * @param seed the run whose ids it goes on with
 * @param copied the {@code seq} of the last entry of the copy
 * @param unfinished the paths at which the copy breaks off
 * @param changed the nodes whose finished steps may no longer fit their settings. Where they have finished, they aren't gone through again
 * @param added the nodes that the other run's version didn't have in that place. They stay out of the rounds and lanes that it had finished
 * @param debugging set for a rehearsal from one step
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Restart(
        UUID seed,
        int copied,
        List<String> unfinished,
        Set<String> changed,
        Set<String> added,
        @Nullable Debugging debugging) {

    /**
     * @param step the node that is to be run
     * @param within the path of the lane or round that it is in, or of the nearest around that which the other run came to
     * @param upToStep set if the run ends with that node: it, the nodes inside it, and those before it in its action
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Debugging(
            String step, String within, @Nullable Set<String> upToStep, Map<String, Pinned> pins) {}

    /**
     * @param overwritten those of its names that a later step of the copy has changed, which therefore stay as they are
     * @param passedBy the ids of the nodes in the copy that worked on other values than the pin's
     */
    public record Pinned(StepPin pin, List<String> overwritten, List<String> passedBy) {}

    public static String key(UUID flow, String action, String node) {
        return actionKey(flow, action) + node;
    }

    /** What the keys of all nodes of that action begin with. */
    public static String actionKey(UUID flow, String action) {
        return flow + "/" + action + "/";
    }

    /** Whether a path is that one, or leads through it. */
    public static boolean isWithin(String path, String outer) {
        return outer.isEmpty()
                || (path.startsWith(outer) && (path.length() == outer.length() || path.charAt(outer.length()) == '/'));
    }

    /** The path that a path is directly in. */
    public static String around(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** A path and all that it is in, from the inside out. */
    public static Stream<String> outwards(String path) {
        return Stream.iterate(path, outer -> !outer.isEmpty(), Restart::around);
    }

    public boolean endsAtStep() {
        return debugging != null && debugging.upToStep() != null;
    }

    public Restart withoutDebugging() {
        return new Restart(seed, copied, unfinished, changed, added, null);
    }
}
