package dev.sluice.run.engine;

import dev.sluice.flow.Context;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.team.Team;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Other runs, reached through an errand. */
record AskedTeam(Course run, Errand errand) implements Team {
    @Override
    public UUID start(Context context, Handover params, @Nullable Assignment assignment) {
        return errand.ask(
                Exchange.Gate.RUN,
                Requests.run(context, params, assignment),
                UUID.class,
                reach -> reach.start(context, params, assignment));
    }

    @Override
    public void leaveNote(String text) {
        errand.ask(
                Exchange.Gate.NOTE,
                Json.of(text),
                Boolean.class,
                reach -> new Workers(reach.transaction()).addNote(run.id(), text));
    }

    @Override
    public List<Note> notes() {
        return List.of(errand.ask(
                Exchange.Gate.NOTES,
                Json.NULL,
                Note[].class,
                reach -> new Workers(reach.sql()).notesAround(run.id()).toArray(Note[]::new)));
    }
}
