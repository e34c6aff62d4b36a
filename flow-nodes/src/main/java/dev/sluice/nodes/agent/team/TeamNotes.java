package dev.sluice.nodes.agent.team;

import dev.sluice.flow.Frame;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** How workers on one team tell each other what they have found. Attempts at one task get none, as they must be independent. */
public final class TeamNotes {
    private static final int MAX_LENGTH = 2_000;
    private static final int MAX_NOTES = 20;

    private TeamNotes() {}

    public static List<ToolFunction> functions(Frame agent) {
        Assignment.Work work = agent.origin().work();
        if (work == null || work.size() == 1 || work.manner() == Assignment.Mode.ATTEMPT) return List.of();
        return List.of(
                ToolFunction.settled(
                                "leave_note",
                                "Leaves a note for the workers beside you, such as something that saves them work. You are worker %d of %d."
                                        .formatted(work.position(), work.size()),
                                List.of(ToolArgument.text("text", MAX_LENGTH, "", true)),
                                true,
                                (call, input) -> call.write("note", JsonNode.class, (scope, _) -> {
                                    if (scope.team().notes().stream()
                                                    .filter(note -> note.by() == work.position())
                                                    .count()
                                            >= MAX_NOTES)
                                        throw Failure.limit(
                                                "A worker can leave at most %d notes.".formatted(MAX_NOTES));
                                    scope.team().leaveNote(input.path("text").stringValue());
                                    return Json.of("It has been left.");
                                }),
                                "Left a note")
                        .exposing(Exposure.NONE),
                new ToolFunction(
                                "read_notes",
                                "Returns the notes that you and the workers beside you have left so far.",
                                List.of(),
                                true,
                                (call, _) -> call.step(
                                        "notes",
                                        JsonNode.class,
                                        scope -> Json.of(scope.team().notes())))
                        .exposing(Exposure.giving(Label.PRIVATE)));
    }
}
