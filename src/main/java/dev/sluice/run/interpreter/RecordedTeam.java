package dev.sluice.run.interpreter;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.team.Team;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.live.WorkerStore;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Other runs, reached through an errand. */
record RecordedTeam(RunContext run, EffectExecutor executor) implements Team {
    @Override
    public UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment) {
        return executor.ask(
                Exchange.Gate.RUN,
                RequestDescriptions.run(context, params, assignment),
                UUID.class,
                reach -> reach.start(context, params, assignment));
    }

    @Override
    public void leaveNote(String text) {
        executor.ask(
                Exchange.Gate.NOTE,
                Json.of(text),
                Boolean.class,
                reach -> new WorkerStore(reach.transaction()).addNote(run.id(), text));
    }

    @Override
    public List<Note> notes() {
        return List.of(executor.ask(
                Exchange.Gate.NOTES,
                Json.NULL,
                Note[].class,
                reach -> new WorkerStore(reach.sql()).notesAround(run.id()).toArray(Note[]::new)));
    }
}
