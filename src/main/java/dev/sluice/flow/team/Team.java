package dev.sluice.flow.team;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.local.Arguments;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A step's way to the runs that an agent starts, and a worker's to those beside it. */
public interface Team {
    /** @param by the position of its worker */
    record Note(int by, String text) {}

    /** Inside a write only: starts a run of its own, which exists if and only if the write commits. */
    UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment);

    /** Inside a worker's write only. */
    void leaveNote(String text);

    /** For a worker: those of its whole team. */
    List<Note> notes();
}
