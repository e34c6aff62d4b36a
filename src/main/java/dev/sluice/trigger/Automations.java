package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.ThisInstallation;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Problem;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Lists the triggers of the flows that a caller may open, and lets their editors turn them on and off. */
@Service
public class Automations {
    private final Database database;
    private final Cluster cluster;
    private final Catalog catalog;
    private final Drafts drafts;
    private final Users users;
    private final TriggerRegistry registry;
    private final ScheduleRunner schedules;
    private final ThisInstallation installation;

    Automations(
            Database database,
            Cluster cluster,
            Catalog catalog,
            Drafts drafts,
            Users users,
            TriggerRegistry registry,
            ScheduleRunner schedules,
            ThisInstallation installation) {
        this.installation = installation;
        this.database = database;
        this.cluster = cluster;
        this.catalog = catalog;
        this.drafts = drafts;
        this.users = users;
        this.registry = registry;
        this.schedules = schedules;
    }

    /** @param flow null for all */
    public List<Automation> list(User caller, @Nullable String flow) {
        List<StoredFlow> flows = flow == null ? drafts.list(caller) : List.of(drafts.get(caller, flow));
        Field<Integer> queued = ofItsRuns(
                        DSL.count(), RunRows.UNDER_WAY.and(RUNS.STATUS.eq(Run.Status.QUEUED.toString())))
                .asField();
        Field<Boolean> running = DSL.field(DSL.exists(ofItsRuns(DSL.one(), RunRows.UNDER_WAY)));
        // Not its summary, which has its result.
        Field<UUID> last = ofItsRuns(RUNS.ID, DSL.noCondition())
                .orderBy(RUNS.ID.desc())
                .limit(1)
                .asField();
        Field<String> lastStatus = ofItsRuns(RUNS.STATUS, DSL.noCondition())
                .orderBy(RUNS.ID.desc())
                .limit(1)
                .asField();
        var rows = database
                .sql()
                .select(AUTOMATIONS, queued, running, last, lastStatus)
                .from(AUTOMATIONS)
                .where(AUTOMATIONS.FLOW_ID.eq(
                        DSL.any(flows.stream().map(StoredFlow::id).toArray(UUID[]::new))))
                .orderBy(AUTOMATIONS.ACTION, AUTOMATIONS.POSITION)
                .fetch()
                .stream()
                .collect(Collectors.groupingBy(row -> row.value1().getFlowId()));
        List<Automation> all = new ArrayList<>();
        for (StoredFlow stored : flows) {
            if (stored.isRetired()) continue;
            List<LocatedTrigger> published = new ArrayList<>();
            List<Flow> live = new ArrayList<>();
            rows.getOrDefault(stored.id(), List.of()).forEach(row -> {
                if (live.isEmpty()) {
                    live.add(catalog.version(stored.id(), row.value1().getVersion())
                            .flow());
                    published.addAll(LocatedTrigger.allIn(live.getFirst(), List.of()));
                }
                LocatedTrigger located = published.stream()
                        .filter(one -> one.isIn(row.value1()))
                        .findFirst()
                        .orElse(null);
                if (located == null) return;
                AutomationState state = AutomationState.of(row.value1().getState());

                all.add(describe(
                        caller,
                        stored,
                        located,
                        row.value1(),
                        state.isOn() && row.value3() ? AutomationState.RUNNING : state,
                        row.value2(),
                        row.value4() == null
                                ? null
                                : new Automation.LastRun(
                                        row.value4(), Run.Status.of(row.value5()), Ids.timeOf(row.value4()))));
            });
            LocatedTrigger.allIn(stored.readDraft(), live).stream()
                    .filter(located -> published.stream().noneMatch(located::isSameAs))
                    .forEach(located -> all.add(describe(
                            caller, stored, located, new AutomationsRecord(), AutomationState.DRAFT, 0, null)));
        }
        return all;
    }

    private static <T> org.jooq.SelectConditionStep<org.jooq.Record1<T>> ofItsRuns(Field<T> field, Condition which) {
        return DSL.select(field).from(RUNS).where(RUNS.AUTOMATION.eq(AUTOMATIONS.ID), which);
    }

    private Automation describe(
            User caller,
            StoredFlow flow,
            LocatedTrigger located,
            AutomationsRecord row,
            AutomationState state,
            int queued,
            Automation.@Nullable LastRun lastRun) {
        Trigger trigger = located.trigger();
        boolean isOff = installation.hasAutomationsOff() && !trigger.hasCallers();
        return new Automation(
                row.getId(),
                flow.name(),
                located.action(),
                located.id(),
                trigger.kind().name(),
                Optional.ofNullable(row.getId())
                        .flatMap(registry::find)
                        .map(ActiveTrigger::title)
                        .orElseGet(trigger::title),
                state,
                isOff,
                Sharing.ownersOf(flow, users),
                Optional.ofNullable(trigger.serviceAccount()).map(RunAs::name).orElse(null),
                flow.isEditedBy(caller),
                Optional.ofNullable(row.getId())
                        .flatMap(registry::find)
                        .flatMap(ActiveTrigger::trouble)
                        .or(() -> pollTrouble(row, flow.isEditedBy(caller)))
                        .orElse(null),
                Math.max(requireNonNullElse(row.getFailures(), 0), requireNonNullElse(row.getPollFailures(), 0)),
                queued,
                Optional.ofNullable(row.getNextAt())
                        .filter(_ -> !isOff)
                        .map(OffsetDateTime::toInstant)
                        .orElse(null),
                flow.isEditedBy(caller) ? lastRun : null);
    }

    /** The reason can quote data, so like a run's log it is for the flow's editors. */
    private static Optional<String> pollTrouble(AutomationsRecord row, boolean withReason) {
        return Optional.ofNullable(row.getPollError())
                .map(why -> "Its last poll failed" + (withReason ? ": " + why : "."));
    }

    public Automation get(User caller, UUID id) {
        return registry
                .find(id)
                .flatMap(active -> Optional.ofNullable(
                        drafts.summaries().get(active.context().version().flowId())))
                .filter(flow -> flow.isOpenTo(caller))
                .stream()
                .flatMap(flow -> list(caller, flow.name()).stream())
                .filter(one -> id.equals(one.id()))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("automation", id));
    }

    /**
     * While it is off its queued runs wait, and data changes queue more. A schedule's times are not made up for.
     *
     * @param skipQueued whether the runs that are queued by now are skipped
     */
    public Automation set(User caller, UUID id, AutomationState wanted, boolean skipQueued) {
        editable(caller, id);
        if (wanted == AutomationState.DRAFT || wanted == AutomationState.RUNNING)
            throw new Failure(
                    Failure.VALIDATION,
                    List.of(new Problem("/state", "An automation can be made idle, paused, disabled or archived.")));
        cluster.change(Cluster.Topic.AUTOMATIONS, sql -> {
            AutomationsRecord row = sql.selectFrom(AUTOMATIONS)
                    .where(AUTOMATIONS.ID.eq(id))
                    .forUpdate()
                    .fetchOptional()
                    .orElseThrow(() -> Failure.notFound("automation", id));
            AutomationState was = AutomationState.of(row.getState());
            if (was == wanted && (!skipQueued || was == AutomationState.ARCHIVED)) return 0;
            if (was == AutomationState.ARCHIVED)
                throw Failure.conflict(
                        "An archived automation stays so. For a new one, delete its trigger and add another, or give the trigger a new id.");
            ActiveTrigger active = registry.find(id)
                    .filter(known -> known.context().version().number() == row.getVersion())
                    .orElseThrow(() -> Failure.conflict("Its flow has just been published. Try again."));
            row.setState(wanted.toString());
            OffsetDateTime now = Ids.now().atOffset(ZoneOffset.UTC);
            if (was != wanted) row.setNextAt(NextRunTimes.first(sql, active.trigger(), wanted));
            if (was != wanted && wanted.isOn()) {
                row.setFailures(0);
                row.setTurnedOnAt(now);
            }
            if (was != wanted) MissedEvents.stopSkipping(sql, id);
            if (skipQueued) row.setSkipsUntil(now);
            if (wanted.isOn() || wanted == AutomationState.ARCHIVED || skipQueued)
                AutomationSupervision.releaseHeld(sql, id);
            Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.AUTOMATION_SET,
                    active.context().flow().name(),
                    active.trigger().title() + ": " + wanted + (skipQueued ? "; its queued runs are skipped" : ""));
            return row.store();
        });
        return get(caller, id);
    }

    public Run runNow(User caller, UUID id) {
        ActiveTrigger active = editable(caller, id);
        if (!(active.trigger() instanceof Schedule schedule))
            throw Failure.validation("Only a schedule can be run by hand.");
        if (!active.state().isOn()) throw Failure.conflict("It is %s, so it starts no run.".formatted(active.state()));
        return schedules.fireNow(active, schedule, caller);
    }

    private ActiveTrigger editable(User caller, UUID id) {
        drafts.editable(caller, get(caller, id).flow());
        return registry.find(id).orElseThrow(() -> Failure.notFound("automation", id));
    }
}
