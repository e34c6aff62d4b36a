package dev.sluice.run.live;

import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.LiveStep;
import dev.sluice.run.waiting.CallbackStore;
import dev.sluice.server.PublicAddress;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** A step's work on its run's callbacks. A rehearsal sends its address to nobody, so it stores none and doesn't wait. */
record LiveCallbacks(LiveRun run, FramePosition position, DefaultLiveStep step) implements LiveStep.Callbacks {
    @Override
    public String open(UUID id, Instant until, boolean takesGet) {
        String token = Ids.token();
        if (isReal()) store().add(id, run.id(), token, until, takesGet);
        return step.service(PublicAddress.class).of(CallbackStore.PATH + token);
    }

    @Override
    public void beginWait(UUID id) {
        if (isReal()) store().beginWait(id);
    }

    @Override
    public Event.CallbackReceived await(UUID id, Instant until) {
        JsonNode request = isReal()
                ? awaitRequest(id, until).orElse(null)
                : Json.parse(
                        "{\"method\": \"POST\", \"headers\": {}, \"query\": {}, \"body\": {}, \"rawBody\": \"{}\"}");
        return new Event.CallbackReceived(request, run.clock().activeTime().toMillis());
    }

    private Optional<JsonNode> awaitRequest(UUID id, Instant until) {
        new StepWaits(run, position).awaitAnswer(until, () -> store().isOver(id));
        run.committer().fenced(sql -> new CallbackStore(sql).close(id));
        return store().request(id);
    }

    @Override
    public void close(UUID id) {
        if (isReal()) store().close(id);
    }

    private boolean isReal() {
        return !(run.mode() instanceof Rehearsal);
    }

    private CallbackStore store() {
        return new CallbackStore(step.unlimitedSql());
    }
}
