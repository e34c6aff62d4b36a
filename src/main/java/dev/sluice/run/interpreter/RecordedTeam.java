package dev.sluice.run.interpreter;

import dev.sluice.effect.EffectDescriptions;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.team.Team;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A step's access to other runs, which goes through its executor. */
record RecordedTeam(EffectExecutor executor) implements Team {
    @Override
    public UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment) {
        ObjectNode request = Json.object()
                .put("flow", context.flow().name())
                .put("action", context.action().name())
                .put("params", EffectDescriptions.text(Json.text(params.toJson())));
        if (assignment != null)
            request.put("agent", assignment.agent())
                    .put("task", EffectDescriptions.text(assignment.task()))
                    .put("model", assignment.model());
        return executor.ask(
                Exchange.RUN, request, UUID.class, live -> live.workers().start(context, params, assignment));
    }

    @Override
    public void leaveNote(String text) {
        executor.ask("note", Json.of(text), Boolean.class, live -> {
            live.workers().leaveNote(text);
            return true;
        });
    }

    @Override
    public List<Note> notes() {
        return List.of(executor.ask(
                "notes", Json.NULL, Note[].class, live -> live.workers().notes().toArray(Note[]::new)));
    }
}
