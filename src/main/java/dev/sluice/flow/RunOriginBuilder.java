package dev.sluice.flow;

import dev.sluice.access.Guest;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.team.Assignment;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A {@link RunOrigin} whose parts can be set, from which a changed one is made. */
final class RunOriginBuilder {
    @Nullable
    List<UUID> locks;

    @Nullable
    String timeZone;

    RunFormat format = RunFormat.CURRENT;
    String trigger = "";
    Map<String, JsonNode> names = Map.of();

    @Nullable
    UUID parent;

    int depth;

    @Nullable
    UUID automation;

    @Nullable
    Boolean automatic;

    @Nullable
    Guest guest;

    @Nullable
    Integer retries;

    Failure.@Nullable Info refusal;

    @Nullable
    ChatContext chat;

    boolean isPrivate;
    RunPolicy policy = RunPolicy.NONE;

    @Nullable
    Rehearsal rehearsal;

    @Nullable
    Restart restart;

    @Nullable
    Assignment assignment;

    RunOrigin origin() {
        return new RunOrigin(
                trigger,
                names,
                parent,
                depth,
                automation,
                automatic,
                guest,
                retries,
                refusal,
                chat,
                isPrivate,
                policy,
                rehearsal,
                restart,
                assignment,
                locks,
                timeZone,
                format);
    }
}
