package dev.sluice.run.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.BulkReader;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.effect.GatedWebClient;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunMode;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.Stop;
import dev.sluice.flow.effect.WebRequest;
import dev.sluice.flow.effect.WebResponse;
import dev.sluice.model.Budget;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.LiveStep;
import dev.sluice.run.interpreter.StepResult;
import dev.sluice.run.interpreter.StepRetries;
import dev.sluice.run.journal.Entry;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** The server as one step has it: for the run's caller, in the run's mode, and until the step's time is up. */
final class DefaultLiveStep implements LiveStep {
    private final LiveRun run;
    private final FramePosition position;
    private final String name;
    private @Nullable DSLContext transaction;
    private @Nullable DataWriter data;
    private @Nullable ChildRuns children;
    private @Nullable Consumer<DSLContext> pendingWrite;
    private Interrupts.@Nullable Section section;
    private boolean isMarked;

    DefaultLiveStep(LiveRun run, FramePosition position, String name) {
        this.run = run;
        this.position = position;
        this.name = name;
    }

    /** The work, the journal's buffer and the runs that it starts are committed together, or not at all. */
    <T> T inTransaction(Supplier<T> work) {
        List<T> result = new ArrayList<>(1);
        run.committer()
                .commitWith(
                        sql -> {
                            transaction = sql;
                            result.add(work.get());
                        },
                        sql -> {
                            if (children != null) LiveRuns.queue(sql, children.begun());
                        });
        return result.getFirst();
    }

    DSLContext transaction() {
        return requireNonNull(transaction, "only a write has one");
    }

    /** In a write its transaction, and otherwise the pool. */
    DSLContext unlimitedSql() {
        return requireNonNullElse(transaction, run.services().database().sql());
    }

    /** A statement can't be interrupted, so the database is asked to end it when time is up. */
    @Override
    public DSLContext sql() {
        return run.clock()
                .timeLeft(position)
                .or(() -> Optional.of(Stop.STALL_TIME).filter(_ -> origin().hasNoCaller()))
                .map(time -> Database.within(time, unlimitedSql()))
                .orElseGet(this::unlimitedSql);
    }

    @Override
    public DataWriter data() {
        if (data == null) data = openData();
        return data;
    }

    @Override
    public BulkReader bulkData() {
        return service(DataGate.class)
                .bulkInsideFlow(
                        caller(),
                        flow().catalog().schema(),
                        new SqlSession(sql()),
                        run.id(),
                        run.mode() instanceof Rehearsal ? Optional.of(run.staged()) : Optional.empty());
    }

    ChangeListener.Cause cause() {
        return new ChangeListener.Cause(run.id(), origin().depth(), flows());
    }

    /** Its data is then that transaction's. */
    void saveIn(ExternalTransaction other) {
        data = service(DataGate.class)
                .insideFlow(caller(), flow().catalog().schema(), new SqlSession(sql()), other, run.id());
    }

    private DataWriter openData() {
        DataGate gate = service(DataGate.class);
        Schema schema = flow().catalog().schema();
        Supplier<DataWriter> real = () -> gate.insideFlow(caller(), schema, new SqlSession(sql()), cause());
        return switch (run.mode()) {
            case RunMode.Durable _ -> real.get();
            case RunMode.Ephemeral _ -> {
                ChatContext chat = requireNonNull(origin().chat());
                var conversations = run.services().conversations();
                yield new IncognitoDataWriter(
                        real.get(), conversations.files(chat), () -> conversations.requireRoom(chat));
            }
            case Rehearsal _ -> gate.insideRehearsal(caller(), schema, new SqlSession(sql()), run.id(), run.staged());
        };
    }

    @Override
    public Workers workers() {
        if (children == null) children = new ChildRuns(run, position, this);
        return children;
    }

    @Override
    public ConversationAccess chats() {
        return new LiveConversationAccess(run, this);
    }

    @Override
    public Keys keys() {
        return run.keys().at(position, this);
    }

    @Override
    public Callbacks callbacks() {
        return new LiveCallbacks(run, position, this);
    }

    @Override
    public void requestApproval(Event.ApprovalRequested request, Instant now) {
        new StepWaits(run, position).requestApproval(request, now, transaction());
    }

    @Override
    public Event.ApprovalAnswered awaitApproval(Event.ApprovalRequested request) {
        return new StepWaits(run, position).awaitApproval(request, unlimitedSql());
    }

    @Override
    public void sleep(Duration time, Instant until) {
        new StepWaits(run, position).sleep(time, until);
    }

    /** Runs a call's lambda. */
    <T> T interruptibly(Interrupts.Blocking<T> call) {
        return run.clock().interruptibly(position, opened -> {
            section = opened;
            return call.get(opened);
        });
    }

    @Override
    public void commit() {
        requireNonNull(section, "only a call has one").uninterrupted(run::commit);
    }

    @Override
    public void markSent() {
        if (!isMarked)
            run.lock()
                    .run(() -> run.writer()
                            .append(position, StepResult.of(name + Entry.MARK, Entry.Verb.CALL, true), null));
        isMarked = true;
        commit();
    }

    @Override
    public void storeWithResult(Consumer<DSLContext> write) {
        pendingWrite = write;
    }

    Optional<Consumer<DSLContext>> pendingWrite() {
        return Optional.ofNullable(pendingWrite);
    }

    @Override
    public WebResponse send(WebRequest request) throws IOException, InterruptedException {
        return new GatedWebClient(service(Network.class), flow().node(requireNonNull(position.node()))).send(request);
    }

    @Override
    public String idempotencyKey() {
        String step = Entry.key(position.path(), StepRetries.firstName(name));
        return UUID.nameUUIDFromBytes((run.seed() + step).getBytes(UTF_8)).toString();
    }

    @Override
    public List<UUID> flows() {
        List<UUID> via = origin().policy().via();
        return via.isEmpty()
                ? flow().flows()
                : Stream.concat(via.stream(), flow().flows().stream())
                        .distinct()
                        .toList();
    }

    @Override
    public <T> T service(Class<T> type) {
        return run.services().get(type);
    }

    @Override
    public UUID runId() {
        return run.id();
    }

    @Override
    public RunOrigin origin() {
        return run.origin();
    }

    @Override
    public FlowContext flow() {
        return position.context();
    }

    @Override
    public User caller() {
        return run.caller();
    }

    @Override
    public User account() {
        return run.account();
    }

    @Override
    public Budget budgetLeft() {
        return position.budgetLeft();
    }

    @Override
    public Optional<String> lacks(ServerFeature feature) {
        return switch (feature) {
            case SEARCH ->
                service(WebSearch.class).provider().isPresent()
                        ? Optional.empty()
                        : Optional.of("No search provider has been set.");
            case OUTGOING_MAIL ->
                Optional.of("This installation's outgoing mail is off.")
                        .filter(_ -> service(Mail.class).isOff());
            case PYTHON -> service(Sandbox.class).trouble(Program.Language.PYTHON);
            case SHELL -> service(Sandbox.class).trouble(Program.Language.SHELL);
        };
    }
}
