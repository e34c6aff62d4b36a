package dev.sluice.nodes.agent;

import dev.sluice.effect.ModelEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.ToolDefinition;
import dev.sluice.model.protocol.ProviderError;
import dev.sluice.nodes.agent.context.AgentConversation;
import dev.sluice.nodes.agent.context.Compactor;
import dev.sluice.nodes.agent.context.PromptSources;
import dev.sluice.nodes.agent.context.RefusedFiles;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Gets an agent its next reply: from its model, with a shorter context if need be, or else from the next of its fallbacks. */
final class ModelClient {
    private final Deque<Model> models;
    private final Agent agent;
    private final RetryPolicy retryPolicy;
    private final ResolvedSettings settings;
    private final AgentConversation conversation;
    private final Compactor compactor;

    /** @param models its own, and then its fallbacks */
    ModelClient(List<Model> models, Agent agent, ResolvedSettings settings, AgentConversation conversation) {
        this.agent = agent;
        this.models = new ArrayDeque<>(models);
        this.settings = settings;
        this.conversation = conversation;
        retryPolicy = new RetryPolicy(models.size() > 1, settings.limits().modelTimeout());
        compactor = new Compactor(agent.compaction(), conversation, settings.task());
    }

    /** The current model. Once a fallback has taken over, it stays for the rest of the run. */
    Model model() {
        return models.getFirst();
    }

    /** The current model's context window, if it is known. */
    @Nullable
    Integer window() {
        return compactor.windowOf(model());
    }

    Reply ask(
            Frame turn,
            int iteration,
            String system,
            List<ToolDefinition> tools,
            ModelRequest.@Nullable OutputSchema schema) {
        LongSupplier fixed = () -> system.length() + Json.bytes(tools).length;
        compactor.ifDue(turn, model(), fixed);
        boolean overflowed = false;
        var files = new RefusedFiles(conversation.messages());
        for (int attempt = 1; ; attempt++) {
            try {
                Reply reply = request(turn, iteration, attempt, system, tools, schema);
                compactor.count(model(), reply);
                files.warning().ifPresent(warning -> turn.log("withheld", warning));
                return reply;
            } catch (Failure failure) {
                if (!failure.code().equals(Failure.MODEL)) throw failure;

                compactor.noteWindow(model(), failure);
                if (!overflowed && ProviderError.caused(ProviderError.Kind.CONTEXT_OVERFLOW, failure)) {
                    overflowed = true;
                    files.restore();
                    if (compactor.afterOverflow(turn, attempt, model(), fixed.getAsLong())) continue;
                }
                if (files.leavesOutAfter(failure)) continue;
                if (models.size() == 1) throw failure;
                models.removeFirst();
                overflowed = false;
                conversation.messages().adaptToAnotherModel();
                turn.log(
                        "fallback" + attempt,
                        new Event.Warning("%s takes over. %s".formatted(model().name(), failure.getMessage())));
            }
        }
    }

    private Reply request(
            Frame turn,
            int iteration,
            int attempt,
            String system,
            List<ToolDefinition> tools,
            ModelRequest.@Nullable OutputSchema schema) {
        Model model = model();
        String again = attempt == 1 ? "" : String.valueOf(attempt);
        var briefing = iteration > 1 || attempt > 1
                ? null
                : new Event.Briefing(
                        system,
                        settings.today(),
                        settings.task(),
                        tools,
                        conversation.earlierMessages(),
                        sources(turn));
        turn.log(
                "request" + again,
                new Event.ModelRequested(model.name(), iteration, briefing, conversation.takeUnlogged()));
        // With a fallback left, catch the failure here. An automation's retry would otherwise wait for this model to
        // recover.
        return (models.size() > 1 ? turn.catching() : turn)
                .call("model" + again, Event.ModelReplied.class, context -> {
                    List<Message> messages = conversation.messages().forModel(model, context.reads());
                    var asked = new ModelRequest(
                            model, system, settings.today(), messages, tools, schema, settings.tuning(), iteration);
                    try {
                        return new Event.ModelReplied(
                                model.name(),
                                iteration,
                                context.perform(new ModelEffect(
                                        asked, retryPolicy, conversation.keepingPartial(context.liveText()))));
                    } catch (Failure failure) {
                        throw RefusedFiles.withSuspects(failure, conversation.messages(), messages);
                    }
                })
                .reply();
    }

    private @Nullable String sources(Frame turn) {
        return PromptSources.hash(
                turn,
                () -> Arrays.asList(
                        settings.instructions(),
                        settings.task(),
                        settings.goal(),
                        agent.outputSchema(),
                        PromptSources.of(agent.tools(), turn.context())));
    }
}
