package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.flow.Block;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Node;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.UnsavedChangesWarning;
import dev.sluice.model.Budget;
import dev.sluice.value.Failure;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Binding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** The frame that nodes are given: it walks their blocks, and hands their verbs to a {@link StepRunner}. */
sealed class RunFrame implements Frame permits PluginFrame {
    static final String STARTED = "node.started";

    private final RunContext run;
    private final FramePosition position;

    RunFrame(RunContext run, FramePosition position) {
        this.run = run;
        this.position = position;
    }

    RunContext run() {
        return run;
    }

    FramePosition position() {
        return position;
    }

    @Override
    public Frame givenTo(Object code) {
        return PluginFaults.pluginOf(code.getClass())
                .<Frame>map(plugin -> new PluginFrame(this, plugin, ConcurrentHashMap.newKeySet()))
                .orElse(this);
    }

    StepRunner steps() {
        return new StepRunner(run, position);
    }

    @Override
    public <T> T step(String name, Class<T> type, Function<Scope, T> work) {
        return steps().step(name, type, work);
    }

    @Override
    public <T> T read(String name, Class<T> type, BiFunction<Scope, DataReader, T> work) {
        return steps().read(name, type, work);
    }

    @Override
    public <T> T write(String name, Optional<String> database, Class<T> type, BiFunction<Scope, DataWriter, T> work) {
        return StepRetries.retrying(this, name, attempt -> steps().write(attempt, database, type, work));
    }

    @Override
    public <T> T call(String name, Class<T> type, Call<T> work) {
        return StepRetries.retrying(this, name, attempt -> steps().call(attempt, type, work));
    }

    @Override
    public void await(String name, Duration time) {
        steps().sleep(name, time);
    }

    @Override
    public ApprovalDecision ask(String name, ApprovalQuestion question, Duration timeout) {
        return new ApprovalSteps(this).ask(name, question, timeout);
    }

    @Override
    public void tellOfRefusedEdit(String name, String approver, String label, String why) {
        new ApprovalSteps(this).tellOfRefusedEdit(name, approver, label, why);
    }

    @Override
    public Optional<JsonNode> awaitCallback(Duration timeout, boolean takesGet, Consumer<String> body) {
        return new CallbackSteps(this).await(timeout, takesGet, body);
    }

    @Override
    public <T> T oneAtATime(Binding<String> key, Supplier<T> body) {
        return new OneAtATimeSteps(this).run(key, body);
    }

    @Override
    public List<WorkerResult> join(List<UUID> workers) {
        var finished = steps().await(
                        "workers",
                        Event.WorkersFinished.class,
                        new Event.WorkersFinished(List.of()),
                        live -> live.workers().await(workers),
                        live -> live.workers().adoptChanges());
        // A stop doesn't break off the wait itself, so that what the workers did until then is on record.
        step("joined", _ -> run.checkpoint(position));
        return finished.findings();
    }

    @Override
    public void fork(int atOnce, List<Runnable> branches) {
        run.branches().fork(atOnce, branches);
    }

    @Override
    public void run(Block block) {
        for (Node node : block.nodes()) if (!node.disabled()) new RunFrame(run, position.in(node)).runNode(node);
    }

    /** A node holds on to its steps' results, so they count until it has ended. */
    private void runNode(Node node) {
        try (var _ = Memory.scope()) {
            RestartedNodes restarted = run.restarted();
            if (restarted == null) runAndLog(node, () -> runOwnWork(node));
            else restarted.run(this, node);
        }
    }

    String runOwnWork(Node node) {
        return requireNonNullElse(node.type().run(givenTo(node.type())), "");
    }

    void runAndLog(Node node, Supplier<String> work) {
        String action = context().action().name();
        step(STARTED, Event.NodeStarted.class, _ -> {
            run.checkpoint(position);
            String otherFlow =
                    run.isInOwnFlow(context()) ? null : context().flow().name();
            return new Event.NodeStarted(node.kind().name(), node.title(), action, otherFlow);
        });
        String remark;
        try {
            remark = work.get();
        } catch (Throwable e) {
            RuntimeException thrown = run.errors().translate(e);
            if (thrown instanceof Failure failure) thrown = failure.in(node.id());
            log(
                    "node.finished",
                    switch (thrown) {
                        case Failure failure -> new Event.NodeFinished(action, "failed", "", failure.info());
                        case Jump _ -> new Event.NodeFinished(action, "succeeded", "", null);
                        default -> new Event.NodeFinished(action, "stopped", "", null);
                    });
            throw thrown;
        }
        log("node.finished", new Event.NodeFinished(action, "succeeded", remark, null));
    }

    @Override
    public <T> T enter(FlowContext context, Arguments values, Function<Frame, T> body) {
        if (!context.action().logs()) run.onLogsOff(context);
        var variables = new VariableScope(
                path(),
                context.locals(),
                values,
                context.locals().outer() == null ? null : position.variables(),
                run.memory());
        try {
            run.restored().restore(variables);
            return inside(context, variables, body);
        } finally {
            variables.close();
        }
    }

    private <T> T inside(FlowContext context, VariableScope variables, Function<Frame, T> body) {
        var inside = new RunFrame(run, position.with(context, variables));
        context.locals().resolveDefaults(inside);
        try {
            T result = body.apply(inside);
            Predicate<TrackedObject> isLeftToNode = tracked -> UnsavedChangesWarning.isLeftToNode(tracked, path());
            for (DataSource source : context.locals().dataSources())
                if (variables.contents(source.name()).unsaved().anyMatch(isLeftToNode))
                    UnsavedChangesWarning.report(inside.at("$unsaved").at(source.name()), source.name(), isLeftToNode);
            return result;
        } finally {
            // A step, so that a resumed run doesn't send again what an action that had ended sent.
            if (variables.hasUnsent()) step("streamed", _ -> run.writer().stream(position, variables, true));
        }
    }

    @Override
    public Frame at(Object segment) {
        return new RunFrame(run, position.at(segment));
    }

    @Override
    public Frame catching() {
        return new RunFrame(run, position.withoutRetries());
    }

    @Override
    public Frame limitedTo(Duration time, Budget budget) {
        return new RunFrame(run, position.with(new FrameLimit(path(), deadlineAfter(time), budget, position.limit())));
    }

    @Override
    public void renew(Duration time) {
        requireNonNull(position.limit()).renew(deadlineAfter(time));
    }

    private Duration deadlineAfter(Duration time) {
        return time.plusMillis(
                step("clock", Long.class, scope -> scope.activeTime().toMillis()));
    }

    @Override
    public FlowContext context() {
        return position.context();
    }

    @Override
    public String path() {
        return position.path();
    }

    @Override
    public String node() {
        return requireNonNull(position.node());
    }

    @Override
    public RunOrigin origin() {
        return run.origin();
    }

    @Override
    public RunPolicy policy() {
        return run.policyIn(context());
    }

    @Override
    public boolean canAskCaller() {
        return run.input().whyCallerCannotBeAsked().isEmpty();
    }

    @Override
    public CallerProvenance callerProvenance() {
        return requireNonNull(position.variables()).callerProvenance(context().action());
    }

    @Override
    public void noteApproved(String name, List<String> values) {
        if (values.isEmpty() || format() == RunFormat.V1) return;
        // In a step, so that other branches see them from the same point in a replay. A resumed run skips the step.
        step(name, _ -> run.approvedValues().addAll(values));
        run.lock().run(() -> run.approvedValues().addAll(values));
    }

    @Override
    public Optional<ChatContext> chat(String dataSource) {
        return run.chat(position.having(dataSource), dataSource);
    }

    @Override
    public boolean budgetIsSpent() {
        return step(
                "budget",
                Boolean.class,
                scope -> scope.budgetLeft().isSpent() || scope.spentBudget().isPresent());
    }
}
