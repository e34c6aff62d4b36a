package dev.sluice.run.interpreter;

import dev.sluice.data.DataReader;
import dev.sluice.data.FileContent;
import dev.sluice.effect.ModelEffect;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.Scope;
import dev.sluice.flow.effect.Effect;
import dev.sluice.model.TextListener;
import dev.sluice.script.Code;
import dev.sluice.script.Values;
import dev.sluice.server.LongWork;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** What a call is given. All of it goes through the step's executor. */
public record RecordedCallContext(RunContext run, FramePosition position, EffectExecutor executor)
        implements CallContext {
    @Override
    @SuppressWarnings("unchecked") // an overridden request has the same type of answer
    public <A> A perform(Effect<A> effect) throws InterruptedException {
        return executor.perform(
                effect instanceof ModelEffect model ? (Effect<A>) model.under(run.overridesAt(position)) : effect);
    }

    @Override
    public JsonNode runScript(Code code, Values values, Duration limit) throws InterruptedException {
        executor.ifLive(LiveStep::commit);
        return run.scripts(position, executor).run(code, values, limit);
    }

    @Override
    public JsonNode runModelsScript(Code code, Values values, Duration limit) {
        executor.ifLive(LiveStep::commit);
        return run.scripts(position, executor).withoutSigning().run(code, values, limit);
    }

    @Override
    public <T> T resolve(Function<Scope, T> work) {
        return run.lock().call(() -> {
            try {
                return work.apply(new StepScope(run, position, "", executor));
            } finally {
                executor.yieldToBranches();
            }
        });
    }

    @Override
    public Values snapshot(Set<String> names) {
        return resolve(scope -> {
            Map<String, JsonNode> copy = new HashMap<>();
            for (String name : names) {
                JsonNode value = scope.get(name);
                if (value != null) copy.put(name, value.isArray() ? Json.array().addAll(value.values()) : value);
            }
            return Values.of(copy);
        });
    }

    @Override
    public DataReader reads() {
        return RecordedDataAccess.of(executor);
    }

    @Override
    public UUID stage(FileContent file) {
        try (var _ = LongWork.awaitTurnToStore(file.content().size())) {
            return RecordedDataAccess.of(executor).stage(file);
        }
    }

    @Override
    public TextListener liveText() {
        return run.liveText(position);
    }
}
