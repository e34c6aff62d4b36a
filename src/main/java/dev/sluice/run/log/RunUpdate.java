package dev.sluice.run.log;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a reader of a run is given. Only a {@link Logged} is in the journal. */
public sealed interface RunUpdate {
    /**
     * @param briefing for a request to a model, what its agent was last told. Only the first request stores that
     * @param isRedacted the reader may not open the flow, so all that is private in the event is blank
     */
    record Logged(
            int seq,
            Instant at,
            @Nullable String node,
            String path,
            Event event,
            Event.@Nullable Briefing briefing,
            boolean isRedacted)
            implements RunUpdate {}

    /** The next piece of a model's reply. */
    record TextDelta(@Nullable String node, String path, String text) implements RunUpdate {}

    /** The reply is being asked for again, so its pieces so far don't count. */
    record TextWithdrawn(@Nullable String node, String path) implements RunUpdate {}

    /** Takes the place of the last event of a run that has kept no log. */
    record EndedWithoutLog(Run.Status status, @Nullable JsonNode result) implements RunUpdate {}
}
