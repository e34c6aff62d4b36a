package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DataReader;
import dev.sluice.data.Query;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Scope;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** The steps with which a call of an action waits for its key and gives it back. A rehearsal and a replay take no key. */
public record OneAtATimeSteps(RunFrame frame) {
    private static final int MAX_KEY_LENGTH = 1_000;

    /** This is a stored format. */
    public enum Standing {
        HOLDS,
        WAITS,
        DEADLOCKED
    }

    /** The key of the run's own action, before the run has begun. */
    public static String firstKey(RunContext run) {
        FlowContext context = run.input().context();
        FramePosition position = run.root()
                .with(
                        context,
                        new VariableScope("", context.locals(), run.input().params(), null, MemoryAccount.NONE));
        return key(
                requireNonNull(context.action().oneAtATime()),
                new StepScope(run, position, "", run.executor(position, "")));
    }

    private static String key(Binding<String> binding, Scope scope) {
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
            return frame.run().aroundKey(frame.position(), body);
        } finally {
            frame.steps().cleanUp("lock.released", live -> live.keys().release());
        }
    }

    private void acquire(String key) {
        Standing standing = frame.steps().write("lock.joined", Optional.empty(), Standing.class, (scope, _) -> {
            var found = new AtomicReference<>(Standing.HOLDS);
            scope.executor().ifLive(live -> found.set(live.keys().join(key, scope.events()::add)));
            return requireNonNull(found.get());
        });
        // The failure is this step's, as a replay takes a wait's outcome from the recording.
        frame.steps().await("lock", Boolean.class, true, live -> {
            if (standing == Standing.DEADLOCKED)
                throw Failure.conflict(
                        "%s can't wait for its oneAtATime key: the run that has it is waiting for a key that this run has. Take the keys in the same order everywhere."
                                .formatted(frame.context().action().name()));
            if (standing == Standing.WAITS) live.keys().await(key);
            return true;
        });
    }

    /** They were read before the wait, and so before the calls ahead of this one saved. A data change keeps its object as it was. */
    private void readInputsAgain() {
        if (frame.path().isEmpty() && frame.origin().names().containsKey("$change")) return;
        for (DataSource declared : frame.context().action().dataSources()) {
            if (!declared.input()) continue;
            frame.steps().step("lock.input." + declared.name(), Boolean.class, scope -> {
                DataSourceAccess source = scope.source(declared.name());
                JsonNode changed =
                        scope.executor().lookUp("inputs", Json.array(), live -> changedIn(source, live.data()));
                if (!changed.isEmpty()) source.merge(List.copyOf(changed.values()));
                return true;
            });
        }
    }

    private static JsonNode changedIn(DataSourceAccess source, DataReader data) {
        List<String> ids = source.all().stream()
                .filter(tracked -> !tracked.pending())
                .map(TrackedObject::id)
                .toList();
        if (ids.isEmpty() || source.dataClass().isBuiltIn()) return Json.array();
        try {
            return Json.array()
                    .addAll(data.find(Query.byIds(source.dataClass(), ids)).stream()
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
