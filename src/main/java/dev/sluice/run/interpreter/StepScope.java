package dev.sluice.run.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Event;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.guard.GeneralRule;
import dev.sluice.flow.guard.RuleInForce;
import dev.sluice.flow.local.DataSourceAccess;
import dev.sluice.flow.local.Delta;
import dev.sluice.flow.local.Locals;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.flow.team.Team;
import dev.sluice.model.Budget;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.policy.Policy;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Template;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One verb's view of the run. It gathers the verb's changes, for the frame to record and then apply. */
public final class StepScope implements Scope {
    private final RunContext run;
    private final EffectExecutor executor;
    private final FramePosition position;
    private final String step;
    private final List<Entry.Staged> staged = new ArrayList<>();

    private final List<Event> events = new ArrayList<>();

    private @Nullable BindingClock clock;
    private int idsMade;

    public StepScope(RunContext run, FramePosition position, String step, EffectExecutor executor) {
        this.executor = executor;
        this.run = run;
        this.position = position;
        this.step = step;
    }

    EffectExecutor executor() {
        return executor;
    }

    /** What has to be in the same commit as the step. */
    List<Event> events() {
        return events;
    }

    @Override
    public ConversationAccess chats() {
        return new RecordedConversationAccess(run, executor);
    }

    @Override
    public RunFormat format() {
        return run.start().origin().format();
    }

    @Override
    public void refuseSince(RunFormat first, Failure refusal) {
        if (format().compareTo(first) >= 0) throw refusal;
        executor.ifLive(_ -> {
            throw refusal;
        });
    }

    @Override
    public Team team() {
        return new RecordedTeam(run, executor);
    }

    @Override
    public List<RuleInForce> rulesOn(List<String> names) {
        return executor.consult(
                        Exchange.Gate.RULES,
                        Json.array(),
                        reach -> ShapeWriter.write(reach.run().policy().rules().on(names, reach.flows())))
                .valueStream()
                .map(rule -> Shapes.read(RuleInForce.class, rule))
                .toList();
    }

    @Override
    public void propose(GeneralRule rule, String reason) {
        propose(
                "a rule",
                ShapeWriter.write(rule),
                (policy, sql) ->
                        policy.rules().propose(sql, run.id(), position.context().version(), rule, reason));
    }

    @Override
    public void proposeInstructions(String present, String proposed, String reason) {
        propose(
                "instructions",
                Json.object().put("instructions", proposed),
                (policy, sql) -> policy.instructions()
                        .propose(
                                sql,
                                position.context(),
                                requireNonNull(position.node()),
                                run.id(),
                                present,
                                proposed,
                                reason));
    }

    private void propose(String what, JsonNode proposal, BiConsumer<Policy, DSLContext> file) {
        if (run.start().origin().isIncognito())
            throw Failure.permission("An incognito chat can't propose %s, as that would be stored.".formatted(what));
        executor.ask(Exchange.Gate.PROPOSAL, proposal, Boolean.class, reach -> {
            if (!reach.isRehearsal()) file.accept(reach.run().policy(), reach.transaction());
            return true;
        });
    }

    @Override
    public boolean mayUse(Model model) {
        return executor.ask(
                Exchange.Gate.ALLOWANCE, Json.of(model.name()), Boolean.class, reach -> reach.mayUse(model));
    }

    @Override
    public Budget budgetLeft() {
        return Optional.ofNullable(position.limit()).map(FrameLimit::left).orElse(Budget.NONE);
    }

    @Override
    public Optional<String> spentBudget() {
        return executor.consult(
                        Exchange.Gate.BUDGET,
                        Json.NULL,
                        reach -> Json.of(reach.run()
                                .policy()
                                .spending()
                                .spent(run.account(), reach.flows())
                                .orElse(null)))
                .stringValueOpt();
    }

    @Override
    public Optional<String> lacks(ServerFeature feature) {
        return executor.consult(
                        Exchange.Gate.ABILITY,
                        Json.NULL,
                        reach -> Json.of(reach.lacks(feature).orElse(null)))
                .stringValueOpt();
    }

    List<Entry.Staged> staged() {
        return staged;
    }

    @Override
    public @Nullable JsonNode get(String name) {
        return switch (name) {
            case "$user" -> caller().asValue();
            case "$run" -> Json.object().put("id", run.seed().toString());
            case "$request", "$change" -> run.start().origin().names().getOrDefault(name, Json.NULL);
            case "$now", "$today" -> clock().get(name);
            case "$timeZone" -> Json.of(zone().getId());
            default ->
                Optional.ofNullable(position.level())
                        .map(level -> level.having(name))
                        .map(level -> valueIn(level, name))
                        .orElse(null);
        };
    }

    private JsonNode valueIn(VariableScope level, String name) {
        if (format() == RunFormat.V1
                || Named.find(level.locals().dataSources(), name).isEmpty()) return level.get(name);
        return level.contents(name).asValue(position.context().classOf(name).orElseThrow()::withFlags);
    }

    @Override
    public <T> T resolve(Binding<T> binding) {
        return resolve(binding, this);
    }

    @Override
    public <T> T resolve(Binding<T> binding, Values values) {
        return binding.accept(naming(binding, () -> run.scripts(executor).resolve(binding.template(), values)));
    }

    @Override
    public String splice(Binding<?> binding, BiFunction<String, JsonNode, String> escape) {
        return naming(
                binding,
                () -> run.scripts(executor)
                        .splice(
                                Template.of(binding.toString()),
                                this,
                                (before, value) -> escape.apply(before.toString(), value)));
    }

    /** A copy of these names' values that later changes don't reach. */
    Values snapshot(Set<String> names) {
        Map<String, JsonNode> copy = new HashMap<>();
        for (String name : names) {
            JsonNode value = get(name);
            if (value != null) copy.put(name, value.isArray() ? Json.array().addAll(value.values()) : value);
        }
        return Values.of(copy);
    }

    private <T> T naming(Binding<?> binding, Supplier<T> resolve) {
        try {
            return resolve.get();
        } catch (Failure failure) {
            throw new Failure(
                    failure.code(),
                    "In %s%s, %s"
                            .formatted(
                                    binding.setting(),
                                    position.node() == null ? "" : " of the node " + position.node(),
                                    failure.getMessage()));
        }
    }

    @Override
    public void set(String variable, JsonNode value, ValueType.Spelling spelling) {
        VariableScope level = position.having(variable);
        JsonNode accepted =
                ((Typed) Named.find(level.locals().declared(), variable).orElseThrow()).accept(value, spelling);
        staged.add(new Entry.Staged(level.path(), variable, new Delta.Assign(accepted)));
    }

    @Override
    public DataSourceAccess source(String name) {
        VariableScope level = position.having(name);
        Consumer<Delta> changes = delta -> staged.add(new Entry.Staged(level.path(), name, delta));
        return new DataSourceAccess(
                Named.find(level.locals().dataSources(), name).orElseThrow(),
                position.context().catalog().schema(),
                level.contents(name),
                run.chat(level, name)
                        .<Consumer<Delta>>map(chat -> new ChatMessageTracker(
                                chat, run.startedAt(), level.contents(name), changes, events::add))
                        .orElse(changes),
                run.saves(),
                run.seed() + Entry.key(position.path(), step),
                format(),
                this::unsaved);
    }

    private Optional<JsonNode> unsaved(String id) {
        return position.context().locals().all(Locals::dataSources).stream()
                .flatMap(declared -> source(declared.name()).find(id).stream())
                .filter(TrackedObject::unsaved)
                .map(TrackedObject::object)
                .findFirst();
    }

    @Override
    public User caller() {
        return run.caller();
    }

    @Override
    public User account() {
        return run.account();
    }

    private BindingClock clock() {
        if (clock == null) clock = new BindingClock(now().truncatedTo(ChronoUnit.MILLIS), zone());
        return clock;
    }

    @Override
    public ZoneId zone() {
        return run.start().origin().zone();
    }

    @Override
    public Instant now() {
        return executor.now();
    }

    @Override
    public UUID newId() {
        return newId(run.seed());
    }

    /** The run's start in front keeps an index compact. The rest follows from the place, so a replay gets the same ids. */
    UUID newId(UUID seed) {
        UUID hash = UUID.nameUUIDFromBytes((seed + Entry.key(position.path(), step) + ":" + idsMade++).getBytes(UTF_8));
        return new UUID(
                (seed.getMostSignificantBits() & ~0xFFFL) | (hash.getMostSignificantBits() & 0xFFF),
                hash.getLeastSignificantBits());
    }

    @Override
    public Duration activeTime() {
        return executor.activeTime();
    }

    @Override
    public Usage usage() {
        return Optional.ofNullable(position.limit()).map(FrameLimit::usage).orElse(Usage.NONE);
    }
}
