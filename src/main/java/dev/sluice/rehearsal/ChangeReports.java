package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.DataGate;
import dev.sluice.data.FileContent;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Rehearsal;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Reports the changes that a run made to the data, or that a rehearsal would make. */
@Service
public class ChangeReports {
    /**
     * @param conflicts those that a commit or an undo would meet now, or that the undo did meet
     * @param refusal why the caller can't commit or undo at all, if they can't
     * @param unseen how many more changes and calls there are, in flows that the caller may not open
     */
    public record Preview(
            List<AppliedChanges.Conflict> conflicts,
            @Nullable String refusal,
            List<RunChanges.Call> calls,
            int unseen) {}

    /**
     * @param nodes by class, the ids of the nodes that saved it
     * @param hasBackdrop whether it saw the data as if an earlier run had been undone
     * @param files by their objects' ids, those that a rehearsal would write
     */
    public record Report(
            Run run,
            Schema schema,
            List<Change> changes,
            Map<String, Set<String>> nodes,
            boolean hasBackdrop,
            Map<String, Supplier<FileContent>> files,
            Preview preview) {}

    /** What a run did, as far as the caller may see, without comparing it with the data as it is now. */
    public record Outline(List<Change> changes, List<RunChanges.Call> calls) {}

    private final PastRuns pastRuns;
    private final Catalog catalog;
    private final RunChanges runChanges;
    private final DataGate data;

    ChangeReports(PastRuns pastRuns, Catalog catalog, RunChanges runChanges, DataGate data) {
        this.data = data;
        this.pastRuns = pastRuns;
        this.catalog = catalog;
        this.runChanges = runChanges;
    }

    /** The run's net change to each object. */
    public List<Change> list(User caller, UUID id) {
        return pastRuns.open(caller, id, "list a run's changes").shownChanges();
    }

    public Outline outline(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "see a run's changes");
        past.started();
        return new Outline(past.shownChanges(), past.calls(past::isShown));
    }

    /** Those that a commit, or else an undo, would meet now. Throws if the caller could do neither. */
    public List<AppliedChanges.Conflict> conflicts(User caller, UUID id) {
        return runChanges.conflictsNow(caller, pastRuns.open(caller, id, "see a run's changes"));
    }

    /** A file as a rehearsal would save it. */
    public FileContent file(User caller, UUID id, String object) {
        Change change = pastRuns.open(caller, id, "see a run's changes").rehearsedFiles().stream()
                .filter(one -> one.id().equals(object))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("rehearsed file", object));
        return new FileContent(
                change.after().path("name").stringValue(),
                change.after().path("mimeType").stringValue(),
                data.copyOfStaged(requireNonNull(requireNonNull(change.bytes()).after())));
    }

    public Report report(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "see a run's changes");
        long revision = past.started().catalogRevision();
        List<Change> changes = past.shownChanges();
        Map<String, Set<String>> nodes = new HashMap<>();
        past.entries()
                .filter(entry -> entry.node() != null && past.isShown(entry))
                .forEach(entry -> entry.allChanges()
                        .forEach(change -> nodes.computeIfAbsent(change.objectClass(), _ -> new LinkedHashSet<>())
                                .add(entry.node())));
        List<AppliedChanges.Conflict> conflicts = List.of();
        String refusal = null;
        try {
            if (past.run().changes() == Run.Fate.UNDONE) conflicts = among(changes, RunChanges.conflictsOfUndo(past));
            else if (past.run().changes() != Run.Fate.DISCARDED) conflicts = runChanges.conflictsNow(caller, past);
        } catch (Failure failure) {
            refusal = failure.getMessage();
        }
        List<RunChanges.Call> calls = past.calls(past::isShown);
        Rehearsal rehearsal = past.started().origin().rehearsal();
        return new Report(
                past.run(),
                catalog.snapshot(revision).schema(),
                changes,
                nodes,
                rehearsal != null && !rehearsal.baseline().isEmpty(),
                past.rehearsedFiles().stream()
                        .collect(Collectors.toMap(Change::id, change -> () -> file(caller, id, change.id()))),
                new Preview(
                        conflicts,
                        refusal,
                        calls,
                        past.changes().size()
                                - changes.size()
                                + past.calls(_ -> true).size()
                                - calls.size()));
    }

    private static List<AppliedChanges.Conflict> among(List<Change> shown, List<AppliedChanges.Conflict> conflicts) {
        Set<ObjectKey> keys = shown.stream().map(Change::key).collect(Collectors.toSet());
        return conflicts.stream().filter(one -> keys.contains(one.key())).toList();
    }
}
