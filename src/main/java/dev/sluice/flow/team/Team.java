package dev.sluice.flow.team;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.Arguments;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lets a step start runs, and lets a worker exchange notes with the other workers of its team. */
public interface Team {
    /** @param by the position of its worker */
    record Note(int by, String text) {}

    /** Inside a write only: starts a run of its own, which exists if and only if the write commits. */
    UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment);

    /** Inside a worker's write only. */
    void leaveNote(String text);

    /** The notes of this worker's whole team. */
    List<Note> notes();
}
