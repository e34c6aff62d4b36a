package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.run.replay.Divergence;
import dev.sluice.run.replay.Recording;
import dev.sluice.run.replay.Replay;
import dev.sluice.script.Scripts;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Runs a version against what a past run recorded. */
@Service
public class Replays {
    public record Replayed(boolean same, @Nullable Divergence difference) {}

    private final PastRuns pastRuns;
    private final Catalog catalog;
    private final FlowVersions versions;
    private final Scripts scripts;

    Replays(PastRuns pastRuns, Catalog catalog, FlowVersions versions, Scripts scripts) {
        this.pastRuns = pastRuns;
        this.catalog = catalog;
        this.versions = versions;
        this.scripts = scripts;
    }

    /** @param version null for the draft */
    public Replayed replay(User caller, UUID id, @Nullable Integer version) {
        PastRun past = pastRuns.open(caller, id, "replay a run");
        Recording recording = past.recording();
        // The run's own version is replayed with the classes and flows of that time. Any other version is replayed
        // with today's.
        boolean isOwn = version != null && version.equals(past.run().version());
        Optional<Divergence> difference = Replay.of(
                recording,
                isOwn ? catalog.snapshot(past.started().catalogRevision()) : catalog.snapshot(),
                isOwn
                        ? catalog.version(past.flowId(), requireNonNull(version))
                        : versions.toReplay(caller, past.run().flow(), version),
                scripts,
                pastRuns.flowsOpenTo(caller));
        return new Replayed(difference.isEmpty(), difference.orElse(null));
    }
}
