package dev.sluice.run.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.User;
import dev.sluice.effect.ModelAllowance;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Event;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.approval.GeneralRule.RuleInForce;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.team.Team;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.model.Budget;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.policy.Spending;
import dev.sluice.run.journal.Entry;
import dev.sluice.script.BindingClock;
import dev.sluice.script.Env;
import dev.sluice.script.Template;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One step's view of the run. It gathers the step's changes, which are journaled and then applied. */
final class StepScope implements Scope {
    private final RunContext run;
    private final EffectExecutor executor;
    private final FramePosition position;
    private final String step;
    private final List<Entry.Staged> staged = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private @Nullable BindingClock clock;
    private @Nullable JsonNode env;
    private int idsMade;
    private boolean isFinished;

    StepScope(RunContext run, FramePosition position, String step, EffectExecutor executor) {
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
        return new RecordedConversationAccess(executor);
    }

    @Override
    public RunFormat format() {
        return run.origin().format();
    }

    @Override
    public void refuseSince(RunFormat first, Failure refusal) {
        if (!format().isBefore(first)) throw refusal;
        executor.ifLive(_ -> {
            throw refusal;
        });
    }

    @Override
    public Team team() {
        return new RecordedTeam(executor);
    }

    @Override
    public List<RuleInForce> rulesOn(List<String> names) {
        return new RecordedSettings(executor).rulesOn(names);
    }

    @Override
    public <A> A perform(Effect<A> effect, Class<A> type) {
        return executor.performInWrite(effect, type);
    }

    @Override
    public boolean mayUse(Model model) {
        return executor.ask(
                "allowance", Json.of(model.name()), Boolean.class, live -> new ModelAllowance(live, model).isGranted());
    }

    @Override
    public Budget budgetLeft() {
        return position.budgetLeft();
    }

    @Override
    public Optional<String> spentBudget() {
        return new RecordedSettings(executor)
                .refusal("budget", live -> live.service(Spending.class).spent(account(), live.flows()));
    }

    @Override
    public Optional<String> lacks(ServerFeature feature) {
        return new RecordedSettings(executor).refusal("ability", live -> live.lacks(feature));
    }

    @Override
    public String baseUrl(String connection) {
        return new RecordedSettings(executor).baseUrl(connection);
    }

    void markFinished() {
        isFinished = true;
    }

    List<Entry.Staged> staged() {
        return staged;
    }

    @Override
    public @Nullable JsonNode get(String name) {
        return switch (name) {
            case "$user" -> caller().asValue();
            case "$run" -> Json.object().put("id", run.seed().toString());
            case "$request", "$change" -> run.origin().names().getOrDefault(name, Json.NULL);
            case "$now", "$today" -> clock().get(name);
            case Env.NAME -> {
                if (env == null) env = new RecordedSettings(executor).env(position.context());
                yield env;
            }
            case "$timeZone" -> Json.of(zone().getId());
            default ->
                Optional.ofNullable(position.variables())
                        .map(variables -> variables.having(name))
                        .map(variables -> valueIn(variables, name))
                        .orElse(null);
        };
    }

    private JsonNode valueIn(VariableScope variables, String name) {
        if (format() == RunFormat.V1
                || Named.find(variables.locals().dataSources(), name).isEmpty()) return variables.get(name);
        return variables.contents(name).asValue(position.context().classOf(name).orElseThrow()::withUnsetAsFalse);
    }

    @Override
    public <T> T resolve(Binding<T> binding) {
        return resolve(binding, this);
    }

    @Override
    public <T> T resolve(Binding<T> binding, Values values) {
        return binding.accept(
                naming(binding, () -> run.scripts(position, executor).resolve(binding.template(), values)));
    }

    @Override
    public String splice(Binding<?> binding, BiFunction<String, JsonNode, String> escape) {
        return naming(
                binding,
                () -> run.scripts(position, executor)
                        .splice(
                                Template.of(binding.toString()),
                                this,
                                (before, value) -> escape.apply(before.toString(), value)));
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
        if (isFinished) throw new IllegalStateException("A Scope can be used only inside its own step.");
        VariableScope variables = position.having(variable);
        var declared =
                (Typed) Named.find(variables.locals().declared(), variable).orElseThrow();
        JsonNode accepted = position.context().catalog().schema().accept(declared, value, spelling);
        staged.add(new Entry.Staged(variables.path(), variable, new Delta.Assign(accepted)));
    }

    @Override
    public DataSourceAccess source(String name) {
        VariableScope variables = position.having(name);
        Consumer<Delta> changes = delta -> staged.add(new Entry.Staged(variables.path(), name, delta));
        return new DataSourceAccess(
                Named.find(variables.locals().dataSources(), name).orElseThrow(),
                position.context().catalog().schema(),
                variables.contents(name),
                run.chat(variables, name)
                        .<Consumer<Delta>>map(chat -> new ChatMessageTracker(
                                chat, run.head().startedAt(), variables.contents(name), changes, events::add))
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
    public Set<String> approvedValues() {
        return run.approvedValues();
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
        return run.origin().zone();
    }

    @Override
    public Instant now() {
        return executor.now();
    }

    @Override
    public UUID newId() {
        return newId(run.seed());
    }

    /** The run's start in front keeps an index compact. The rest follows from the position, so a replay gets the same ids. */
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
