package dev.sluice.trigger;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A published trigger, with all that it takes to start a run.
 *
 * @param account its {@code runAs}, if it has one
 * @param realm what an endpoint's or a chat's guests, conversations and idempotency keys belong to. It outlasts moves and renames
 * @param zone where the days of its own settings begin
 */
public record ActiveTrigger(
        UUID id,
        AutomationState state,
        Trigger trigger,
        FlowContext context,
        @Nullable User account,
        String realm,
        ZoneId zone) {
    public User requireAccount() {
        if (account == null) requireInService();
        return requireNonNull(account, "publishing has checked the account");
    }

    String title() {
        return trigger.title(zone);
    }

    /** @param names what it puts in scope */
    public RunOrigin origin(String words, Map<String, JsonNode> names) {
        return RunOrigin.of(words)
                .through(id, names)
                .under(new RunPolicy(
                        ApprovalRange.AS_BUILT,
                        trigger.allowHighRisk().stream()
                                .map(tool -> tool.in(context.flow()))
                                .toList(),
                        List.of(),
                        false));
    }

    /** Call this first, as the settings of a trigger that can't be read may be blanks. */
    public void requireInService() {
        context.outage().ifPresent(why -> {
            throw new Failure(Failure.UNAVAILABLE, why);
        });
    }

    public void requireOn() {
        requireInService();
        if (state == AutomationState.ARCHIVED) throw new Failure(Failure.GONE, "This endpoint has been archived.");
        if (!state.isOn()) throw new Failure(Failure.UNAVAILABLE, "This endpoint is %s.".formatted(state));
    }

    Optional<String> trouble() {
        if (context.outage().isPresent()) return context.outage();
        return account == null
                ? Optional.empty()
                : RunAs.trouble(
                        account, trigger, context.action(), context.catalog().schema());
    }

    /** What its own bindings see. */
    Values values() {
        Values others = new BindingClock(Instant.now().truncatedTo(ChronoUnit.MILLIS), zone)
                .seenBy(requireAccount().asValue());
        return name -> name.equals(Env.NAME) ? context.env() : others.get(name);
    }

    /** There is no caller to tell of a refusal or of bad params, so they make a failed run, which counts towards disabling it. */
    RunInput unattended(RunOrigin origin, Supplier<Arguments> params) {
        try {
            RunAs.refusal(requireAccount(), context.action()).ifPresent(why -> {
                throw Failure.permission(why);
            });
            // A schedule's params are the builder's. Any other trigger's come from an object or another system.
            return new RunInput(
                    requireAccount(),
                    context,
                    params.get().from(trigger instanceof Schedule ? null : CallerProvenance.UNKNOWN),
                    origin);
        } catch (Failure failure) {
            return new RunInput(requireAccount(), context, Arguments.NOTHING, origin.refused(failure));
        }
    }

    /** As for an HTTP trigger, text is converted, and names that the action doesn't take are ignored. */
    Arguments params(JsonNode event, RunnableActions runnables) {
        return runnables
                .arguments(requireAccount(), context())
                .read(
                        Json.copy(Params.require(event))
                                .retain(ArgumentReader.names(context().action())),
                        ValueType.Spelling.TEXT_TOO,
                        "/params");
    }
}
