package dev.sluice.run.live;

import dev.sluice.flow.Event;
import dev.sluice.flow.effect.Effect;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.StepResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Holds back every effect that is not declared read-only, and says so in the log. */
final class RehearsalExecutor extends LiveExecutor {
    private final List<Event.CallHeld> held = new ArrayList<>();

    RehearsalExecutor(LiveRun run, FramePosition position, String name) {
        super(run, position, name);
    }

    @Override
    <A> A execute(Effect<A> effect, Runnable first) throws InterruptedException {
        if (effect.isReadOnly()) return super.execute(effect, first);
        held.add(new Event.CallHeld(effect.name(), effect.describe()));
        return effect.standIn();
    }

    /** Its changes are only staged. */
    @Override
    public <T> T writeTo(String database, Supplier<T> work) {
        return work.get();
    }

    @Override
    void append(StepResult result) {
        super.append(result);
        if (result.thrown() == null) held.forEach(event -> run.writer().note(position, event));
    }
}
