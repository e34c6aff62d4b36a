package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.ThisInstallation;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.trigger.MailTrigger;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.notification.Notifications;
import dev.sluice.outbound.Mail;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.live.AutomationSupervisor;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Holds back the runs of an automation that is off, and turns one off that keeps failing. */
@Component
record AutomationSupervision(
        Database database,
        Notifications notifications,
        TriggerRegistry registry,
        FailureAlerts alerts,
        FailureTriggers failureTriggers,
        ThisInstallation installation)
        implements AutomationSupervisor {
    private static final int MAX_FAILURES = 5;

    @Override
    public boolean isTurnedOff(RunOrigin origin) {
        return installation.hasAutomationsOff() && origin.isAutomatic();
    }

    /** Reads the state from the database, and waits for a change that is under way. A run that was held on an outdated state would never be woken. */
    @Override
    public Verdict verdict(UUID automation, Instant queuedAt) {
        var query = DSL.selectFrom(AUTOMATIONS).where(AUTOMATIONS.ID.eq(automation));
        AutomationsRecord row = database.sql()
                .fetchOptional(query)
                .filter(stored -> AutomationState.of(stored.getState()).isOn())
                // Only where it seems to be off, as a lock for every run would be a write for every run.
                .or(() -> database.sql().fetchOptional(query.forShare()))
                .orElse(null);
        Predicate<@Nullable OffsetDateTime> queuedBefore = time -> time != null && queuedAt.isBefore(time.toInstant());
        if (row == null
                || AutomationState.of(row.getState()) == AutomationState.ARCHIVED
                || queuedBefore.test(row.getSkipsUntil())) return Verdict.SKIP;
        if (!AutomationState.of(row.getState()).isOn()) return Verdict.HOLD;
        return queuedBefore.test(row.getTurnedOnAt()) ? Verdict.START_ANEW : Verdict.START;
    }

    @Override
    public Optional<FlowContext> successor(UUID automation, FlowContext queuedWith) {
        return registry.find(automation)
                .filter(active -> active.context().version().number()
                        > queuedWith.version().number())
                .filter(active -> queuedWith.action().triggers().stream()
                        .anyMatch(old -> Json.same(TriggerIds.settings(old), TriggerIds.settings(active.trigger()))))
                // The object that the run was given has the properties of its class as that was.
                .filter(active -> active.trigger().watchedClass().stream()
                        .allMatch(watched ->
                                columns(active.context(), watched).containsAll(columns(queuedWith, watched))))
                .map(ActiveTrigger::context);
    }

    private static Set<Map.Entry<String, String>> columns(FlowContext context, ClassRef watched) {
        return context.catalog().schema().get(watched.name()).propertyIds().entrySet();
    }

    /** Has its queued runs looked at again, for a new verdict. */
    static void releaseHeld(DSLContext transaction, UUID automation) {
        RunTasks.add(
                transaction,
                RUNS.AUTOMATION.eq(automation).and(RUNS.STATUS.eq(Run.Status.QUEUED.toString())),
                Instant.now(),
                RunTasks.Lane.BULK);
    }

    @Override
    public List<RunInput> ended(DSLContext transaction, RunInput input, Run run, Failure.@Nullable Info error) {
        // Such a run's end says nothing about its automation.
        if (isTurnedOff(input.origin())) return List.of();
        UUID automation = input.origin().automation();
        boolean hasCaller = !input.origin().hasNoCaller();
        boolean isFault = run.status() == Run.Status.FAILED && !(hasCaller && isRefusal(error));
        if (automation != null) {
            if (isFault) alerts.failed(transaction, automation, run);
            if (run.status() == Run.Status.SUCCEEDED) alerts.succeeded(transaction, automation);
            if (!hasCaller) count(transaction, automation, run, error);
        }
        return isFault && !installation.hasAutomationsOff() ? failureTriggers.startedBy(input, run) : List.of();
    }

    @Override
    public void formEnded(DSLContext transaction, RunInput input, Run run) {
        JsonNode query = requireNonNull(input.origin().names().get(FormTrigger.MARK));
        Optional.ofNullable(input.origin().automation()).flatMap(registry::find).ifPresent(active -> {
            if (query.isString() && active.trigger() instanceof FormTrigger form)
                notifications.add(
                        transaction,
                        List.of(input.account()),
                        "%s: %s"
                                .formatted(
                                        Texts.shorten(
                                                form.shownName(active.context().action()), 100),
                                        run.status() == Run.Status.SUCCEEDED ? "done" : "it didn't go through"),
                        "Open this to see what came of the form that you sent.",
                        form.addressAfterSignIn(query.stringValue()));
        });
    }

    /** The flow has worked as it should, and has told its caller no. */
    private static boolean isRefusal(Failure.@Nullable Info error) {
        return error != null && (ApprovalDecision.isDenial(error) || (error.status() != null && error.status() < 500));
    }

    private void count(DSLContext transaction, UUID automation, Run run, Failure.@Nullable Info error) {
        Condition it = AUTOMATIONS.ID.eq(automation);
        if (run.status() == Run.Status.SUCCEEDED)
            transaction
                    .update(AUTOMATIONS)
                    .set(AUTOMATIONS.FAILURES, 0)
                    .where(it, AUTOMATIONS.FAILURES.gt(0), AUTOMATIONS.STATE.ne(AutomationState.DISABLED.toString()))
                    .execute();
        if (run.status() != Run.Status.FAILED || isSendersFault(automation, error)) return;
        // One crash can end many runs this way, and leaves nothing to mend.
        if (error != null && error.code().equals(Failure.OUTCOME_UNKNOWN)) return;
        transaction
                .update(AUTOMATIONS)
                .set(AUTOMATIONS.FAILURES, AUTOMATIONS.FAILURES.plus(1))
                .where(it)
                .execute();
        transaction
                .update(AUTOMATIONS)
                .set(AUTOMATIONS.STATE, AutomationState.DISABLED.toString())
                .setNull(AUTOMATIONS.NEXT_AT)
                .where(it, AUTOMATIONS.FAILURES.ge(MAX_FAILURES), AUTOMATIONS.STATE.eq(AutomationState.IDLE.toString()))
                .returning()
                .fetchOptional()
                .ifPresent(disabled -> notifyDisabled(transaction, disabled, run));
    }

    /** Otherwise five mails from addresses that don't exist would turn a mailbox off. */
    private boolean isSendersFault(UUID automation, Failure.@Nullable Info error) {
        return error != null
                && Json.of(error.details()).has(Mail.REFUSED_RECIPIENTS)
                && registry.find(automation)
                        .filter(active -> active.trigger() instanceof MailTrigger)
                        .isPresent();
    }

    /** Failed polls lose no event, so the automation stays on, and its owners are told once. */
    void pollFailed(DSLContext transaction, ActiveTrigger active, int inARow) {
        if (inARow == MAX_FAILURES)
            alerts.tellOwners(
                    transaction,
                    active.id(),
                    "can't poll",
                    "%d of its polls failed in a row. It goes on trying, less often. The reason is under Automations."
                            .formatted(MAX_FAILURES),
                    "automations");
    }

    void pollSucceeded(DSLContext transaction, ActiveTrigger active, int failedBefore) {
        if (failedBefore >= MAX_FAILURES)
            alerts.tellOwners(
                    transaction,
                    active.id(),
                    "can poll again",
                    "Its latest poll succeeded, after %d that failed.".formatted(failedBefore),
                    "automations");
    }

    private void notifyDisabled(DSLContext transaction, AutomationsRecord disabled, Run run) {
        Cluster.announce(transaction, Cluster.Topic.AUTOMATIONS);
        // Not the error's message: it can quote data, and this goes out by mail.
        alerts.tellOwners(
                transaction,
                disabled.getId(),
                "was disabled",
                "%d of its runs failed in a row. The last, from %s, ended as “%s”. Once you have mended it, turn it on again under Automations. Data changes wait for it meanwhile."
                        .formatted(MAX_FAILURES, run.trigger(), run.errorTitle().orElseThrow()),
                "runs?run=" + run.id());
    }
}
