package dev.sluice.effect;

import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.effect.Effect;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Models;
import dev.sluice.model.Reply;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.TextListener;
import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Asks a model for its next reply, and charges that to the month's budgets. */
public record ModelEffect(ModelRequest request, RetryPolicy retryPolicy, TextListener listener)
        implements BuiltInEffect<Reply>, Effect.ReadOnly<Reply> {
    public ModelEffect under(List<ModelOverride> overrides) {
        ModelRequest changed = request;
        for (ModelOverride override : overrides) changed = override.of(changed);
        return new ModelEffect(changed, retryPolicy, listener);
    }

    @Override
    public String name() {
        return "model";
    }

    /** The prompts and the tools' results are in events, which a replay compares too. */
    @Override
    public JsonNode describe() {
        return Json.object()
                .put("model", request.model().name())
                .setAll(Json.of(request.tuning()).asObject())
                .put("messages", request.messages().size());
    }

    @Override
    public Reply perform(ServerContext server) throws InterruptedException {
        var allowance = new ModelAllowance(server, request.model());
        allowance.require();
        try {
            Reply reply = server.service(Models.class).reply(request, retryPolicy, listener);
            if (allowance.isBudgeted()) reply = reply.orEstimated(request);
            allowance.charge(reply.usage());
            return reply;
        } catch (InterruptedException e) {
            // Otherwise whoever cancels just before each reply's end would never reach their budget.
            allowance.charge(request.estimate());
            throw e;
        }
    }
}
