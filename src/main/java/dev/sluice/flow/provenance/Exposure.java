package dev.sluice.flow.provenance;

import dev.sluice.flow.Frame;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What calling a tool exposes an agent to, and what the agent can send out through it.
 *
 * @param result the label of what it returns
 * @param reading set where only the result itself tells which parts of it are vouched for
 */
public record Exposure(
        Label result,
        Access access,
        List<Target> targets,
        @Nullable BiFunction<Frame, JsonNode, Reading> reading) {
    /** For a function that only says that it has done its work. */
    public static final Exposure NONE = giving(Label.NEUTRAL);

    public enum Access {
        READS,
        /** It reads the public web, so the links in its results may be followed. */
        BROWSES,
        /** It may store its input. */
        WRITES,
        /** Its input may leave Sluice, so a link anywhere in it is a target. */
        SENDS
    }

    public static Exposure giving(Label result) {
        return new Exposure(result, Access.WRITES, List.of(), null);
    }

    public Exposure with(Access other, List<Target> others) {
        return new Exposure(result, other, others, reading);
    }

    public Exposure readBy(BiFunction<Frame, JsonNode, Reading> how) {
        return new Exposure(result, access, targets, how);
    }

    /** The same, for a tool that the builder may have marked as trusted. */
    public Exposure trustedIf(boolean isTrusted) {
        return isTrusted
                ? new Exposure(new Label(Label.Trust.VOUCHED, result.isPrivate()), access, targets, null)
                : this;
    }

    /** That of a tool which has the functions of both. */
    public Exposure and(Exposure other) {
        return new Exposure(
                result.and(other.result),
                access.compareTo(other.access) < 0 ? other.access : access,
                Stream.concat(targets.stream(), other.targets.stream())
                        .distinct()
                        .toList(),
                null);
    }

    public boolean isWayOut() {
        return access == Access.SENDS || !targets.isEmpty();
    }
}
