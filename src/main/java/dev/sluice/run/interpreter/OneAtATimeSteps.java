package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Query;
import dev.sluice.flow.Event;
import dev.sluice.flow.Scope;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.DataSourceAccess;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.live.LiveEffectContext;
import dev.sluice.run.live.LiveRun;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** The verbs with which a call of an action waits for its key and gives it back. A rehearsal and a replay take none. */
public record OneAtATimeSteps(RunFrame frame) {
    private static final int MAX_KEY_LENGTH = 1_000;

    /** This is a stored format. */
    public enum Standing {
        HOLDS,
        WAITS,
        DEADLOCKED
    }

    public static String key(Binding<String> binding, Scope scope) {
        String key = scope.resolve(binding);
        if (key.length() > MAX_KEY_LENGTH)
            throw Failure.limit("The key of oneAtATime can be at most %s. Use an id rather than a whole object."
                    .formatted(Texts.count(MAX_KEY_LENGTH, "character")));
        return key;
    }

    <T> T run(Binding<String> binding, Supplier<T> body) {
        try {
            acquire(frame.step("lock.key", String.class, scope -> key(binding, scope)));
            readInputsAgain();
            return frame.run() instanceof LiveRun live ? live.locks().holding(frame.position(), body) : body.get();
        } finally {
            frame.cleanUp("lock.released", reach -> {
                if (!reach.isRehearsal()) reach.run().locks().release(reach.transaction(), frame.position());
            });
        }
    }

    private void acquire(String key) {
        Standing standing = frame.write("lock.joined", Standing.class, (given, _) -> {
            var scope = (StepScope) given;
            var found = new AtomicReference<>(Standing.HOLDS);
            scope.executor().ifLive(reach -> {
                if (!reach.isRehearsal())
                    found.set(
                            reach.run().locks().join(reach.transaction(), frame.position(), key, scope.events()::add));
            });
            return requireNonNull(found.get());
        });
        // The failure is this verb's, as a replay takes a wait's outcome from the recording.
        frame.await("lock", Boolean.class, true, reach -> {
            if (standing == Standing.DEADLOCKED)
                throw Failure.conflict(
                        "%s can't wait for its oneAtATime key: the run that has it is waiting for a key that this run has. Take the keys in the same order everywhere."
                                .formatted(frame.context().action().name()));
            if (standing == Standing.WAITS && !reach.isRehearsal()) {
                reach.run().locks().await(reach);
                reach.run().writer().locked(() -> {
                    reach.run().writer().note(frame.position(), new Event.LockAcquired(key));
                    return true;
                });
            }
            return true;
        });
    }

    /** They were read before the wait, and so before the calls ahead of this one saved. A data change is about its object as it was. */
    private void readInputsAgain() {
        if (frame.path().isEmpty() && frame.origin().names().containsKey("$change")) return;
        for (DataSource declared : frame.context().action().dataSources()) {
            if (!declared.input()) continue;
            frame.step("lock.input." + declared.name(), scope -> {
                DataSourceAccess source = scope.source(declared.name());
                JsonNode changed = ((StepScope) scope)
                        .executor()
                        .consult(Exchange.Gate.INPUTS, Json.array(), reach -> changedIn(source, reach));
                if (!changed.isEmpty()) source.merge(List.copyOf(changed.values()));
            });
        }
    }

    private static JsonNode changedIn(DataSourceAccess source, LiveEffectContext reach) {
        List<String> ids = source.all().stream()
                .filter(tracked -> !tracked.pending())
                .map(TrackedObject::id)
                .toList();
        if (ids.isEmpty() || source.dataClass().isBuiltIn()) return Json.array();
        try {
            return Json.array()
                    .addAll(reach.data().find(Query.byIds(source.dataClass(), ids)).stream()
                            .filter(stored -> source.find(stored.path("id").stringValue())
                                    .filter(tracked -> !Json.same(tracked.object(), stored))
                                    .isPresent())
                            .toList());
        } catch (Failure failure) {
            // A caller who may only create them has nothing newer to read.
            if (failure.code().equals(Failure.PERMISSION)) return Json.array();
            throw failure;
        }
    }
}
