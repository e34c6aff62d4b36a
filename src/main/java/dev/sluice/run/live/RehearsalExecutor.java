package dev.sluice.run.live;

import dev.sluice.effect.HttpEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.effect.Effect;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.StepResult;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Holds back every effect that is not declared read-only, and says so in the log. */
final class RehearsalExecutor extends LiveExecutor {
    private final List<Event.CallHeld> held = new ArrayList<>();

    RehearsalExecutor(LiveRun run, FramePosition position, String name) {
        super(run, position, name);
    }

    @Override
    <A> A execute(Effect<A> effect, Runnable first) throws InterruptedException {
        if (effect.isReadOnly()) return super.execute(effect, first);
        var call = new Event.CallHeld(effect.name(), effect.describe());
        held.add(call);
        return Optional.ofNullable(run.restarted())
                .flatMap(nodes -> nodes.answerTo(position, call.kind(), call.request()))
                .map(given -> answer(effect, given))
                .orElseGet(effect::standIn);
    }

    @SuppressWarnings("unchecked") // the stand-in has the answer's type
    private static <A> A answer(Effect<A> effect, JsonNode given) {
        if (effect instanceof HttpEffect<A> http) return http.answeredWith(HttpResponse.madeUp(given));
        A standIn = effect.standIn();
        try {
            return standIn instanceof JsonNode ? (A) given : (A) Json.MAPPER.treeToValue(given, standIn.getClass());
        } catch (JacksonException _) {
            throw Failure.validation("The answer that is pinned for the %s doesn't fit. It must be like %s."
                    .formatted(effect.name(), Json.quoted(Json.of(standIn))));
        }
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
