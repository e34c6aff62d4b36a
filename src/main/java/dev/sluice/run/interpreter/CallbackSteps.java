package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Stop;
import dev.sluice.server.PublicAddress;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** The steps with which a branch gives out a one-time address and waits for a request there. */
record CallbackSteps(RunFrame frame) {
    private record Opened(UUID id, String address, Instant until) {}

    Optional<JsonNode> await(Duration timeout, boolean takesGet, Consumer<String> body) {
        frame.origin().mode().requireMayStore("wait for a callback");
        // Committed before anyone can know the address, so that no request is too early.
        Opened opened = frame.steps().write("callback.opened", Optional.empty(), Opened.class, (scope, _) -> {
            UUID id = scope.newId(frame.run().id());
            Instant until = scope.now().plus(timeout);
            return new Opened(
                    id,
                    scope.executor()
                            .ask(
                                    "callback",
                                    Json.NULL,
                                    String.class,
                                    live -> live.callbacks().open(id, until, takesGet)),
                    until);
        });
        if (opened.address().startsWith(PublicAddress.LOCAL))
            frame.log(
                    "callback.local",
                    new Event.Warning(
                            "Only programs on this machine can call back. For others, set SLUICE_PUBLIC_URL."));
        Event.CallbackAwaited awaited;
        try {
            body.accept(opened.address());
            awaited = frame.steps()
                    .write("callback.awaited", Optional.empty(), Event.CallbackAwaited.class, (scope, _) -> {
                        scope.executor().ifLive(live -> live.callbacks().beginWait(opened.id()));
                        return new Event.CallbackAwaited(
                                opened.until(), scope.activeTime().toMillis());
                    });
        } catch (Failure | Jump | Stop left) {
            // The run may go on, and a sender must not be told that it has their request.
            frame.steps().cleanUp("callback.closed", live -> live.callbacks().close(opened.id()));
            throw left;
        }
        var received = frame.steps()
                .await(
                        "callback",
                        Event.CallbackReceived.class,
                        new Event.CallbackReceived(null, 0),
                        live -> live.callbacks().await(opened.id(), opened.until()));
        FrameLimit limit = frame.position().limit();
        if (limit != null) limit.exclude(Duration.ofMillis(awaited.activeMs()), Duration.ofMillis(received.activeMs()));
        return Optional.ofNullable(received.request()).filter(JsonNode::isObject);
    }
}
