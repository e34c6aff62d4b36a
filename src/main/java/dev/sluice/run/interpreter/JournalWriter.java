package dev.sluice.run.interpreter;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.RecordedEffects;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.POJONode;

/** Turns what steps did into entries in the journal's buffer. */
public final class JournalWriter {
    private final Journal journal;
    private final RunLock lock;
    private final UUID ownFlow;

    public JournalWriter(Journal journal, RunLock lock, UUID ownFlow) {
        this.journal = journal;
        this.lock = lock;
        this.ownFlow = ownFlow;
    }

    /** Needs the run's lock. */
    public Journal journal() {
        lock.requireHeld();
        return journal;
    }

    /** Needs the run's lock. */
    public void append(FramePosition position, StepResult result, @Nullable RecordedEffects effects) {
        append(position, position.context().version().flowId(), result, effects);
    }

    private void append(FramePosition position, UUID flow, StepResult result, @Nullable RecordedEffects effects) {
        journal().append(entry(position, flow, result, effects), result.value() instanceof Event event ? event : null);
    }

    /** What {@link #append} would add. Needs the run's lock. */
    public Entry entry(FramePosition position, StepResult result, @Nullable RecordedEffects effects) {
        return entry(position, position.context().version().flowId(), result, effects);
    }

    private Entry entry(FramePosition position, UUID flow, StepResult result, @Nullable RecordedEffects effects) {
        return new Entry(
                journal().nextSeq(),
                Instant.now(),
                position.path(),
                result.step(),
                result.verb(),
                position.node(),
                flow.equals(ownFlow) ? null : flow,
                result.value() instanceof Event event ? Event.TYPES.get(event.getClass()) : null,
                result.value() == null ? null : new POJONode(result.value()),
                result.thrown() instanceof Failure failure ? failure.info() : null,
                result.thrown() instanceof Stop stop ? stop.by() : null,
                result.deltas().isEmpty() ? null : result.deltas(),
                result.changes().isEmpty() ? null : result.changes(),
                effects);
    }

    /** For changes that a worker made in that flow. Needs the run's lock. */
    public void appendChanges(FramePosition position, UUID flow, List<Change> changes) {
        append(
                position,
                flow,
                new StepResult("changes" + journal.nextSeq(), Entry.Verb.WRITE, null, null, List.of(), changes),
                null);
    }

    /** For an event that is no step's result, and so is never looked up on a resume. Needs the run's lock. */
    public void note(FramePosition position, Event event) {
        append(position, StepResult.of("#" + journal.nextSeq(), Entry.Verb.STEP, event), null);
    }

    /** Notes the values of the streamable names that are due. Needs the run's lock. */
    void stream(FramePosition position, VariableScope variables, boolean isEnding) {
        for (String name : variables.takeDue(isEnding)) {
            try {
                note(position, new Event.ValueChanged(name, variables.get(name)));
            } catch (Failure | MemoryRefusal tooLarge) {
                note(position, new Event.Warning("%s was not streamed. %s".formatted(name, tooLarge.getMessage())));
            }
        }
    }
}
