package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.connect.McpTarget;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.Stop;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.Budget;
import dev.sluice.model.Images;
import dev.sluice.model.Model;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.TextListener;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.run.interpreter.FrameLimit;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.script.Tar;
import dev.sluice.store.Database;
import dev.sluice.store.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Timeouts;
import dev.sluice.value.filter.Filter;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The real gates, as one verb has them: for the run's caller, until its time is up, and holding back what a rehearsal must. */
public final class LiveEffectContext {
    private static final Duration LONG_WAIT = Duration.ofMinutes(1);

    private final LiveRun run;
    private final FramePosition position;
    private final List<LiveRun> children = new ArrayList<>();
    private @Nullable DSLContext transaction;
    private @Nullable Writes data;
    private @Nullable Consumer<DSLContext> withEntry;

    public LiveEffectContext(LiveRun run, FramePosition position) {
        this.run = run;
        this.position = position;
    }

    public LiveRun run() {
        return run;
    }

    public FramePosition position() {
        return position;
    }

    public boolean isRehearsal() {
        return run.start().origin().rehearsal() != null;
    }

    Optional<Duration> timeLeft() {
        return Optional.ofNullable(position.limit())
                .map(limit -> limit.tightest().deadline().minus(run.activeTime()));
    }

    /** The work, the journal's buffer and the runs that it starts are committed together, or not at all. */
    <T> T inTransaction(Supplier<T> work) {
        List<T> result = new ArrayList<>(1);
        run.writer()
                .commitWith(
                        sql -> {
                            transaction = sql;
                            result.add(work.get());
                        },
                        sql -> ChildRuns.queue(sql, children));
        return result.getFirst();
    }

    /** What a call has left to be stored in the transaction of its journal entry. */
    Optional<Consumer<DSLContext>> writeWithEntry() {
        return Optional.ofNullable(withEntry);
    }

    public DSLContext transaction() {
        return requireNonNull(transaction, "only a write can");
    }

    public Writes data() {
        if (data == null) data = open(sql());
        return data;
    }

    /** In a write, its transaction. */
    public DSLContext sql() {
        return requireNonNullElse(transaction, run.gates().database().sql());
    }

    /** Its statements can't be interrupted, so the database is asked to end them when time is up. */
    private Writes open(DSLContext sql) {
        RunOrigin origin = run.start().origin();
        DSLContext bounded = timeLeft()
                .or(() -> Optional.of(LiveRun.STALL_TIME).filter(_ -> origin.hasNoCaller()))
                .map(time -> Database.within(time, sql))
                .orElse(sql);
        Schema schema = position.context().catalog().schema();
        if (isRehearsal())
            return run.gates()
                    .data()
                    .insideRehearsal(run.caller(), schema, new SqlSession(bounded), run.id(), run.staged());
        Writes writes = run.gates()
                .data()
                .insideFlow(
                        run.caller(),
                        schema,
                        new SqlSession(bounded),
                        new ChangeListener.Cause(run.id(), origin.depth(), flows()));
        return origin.isIncognito()
                ? new IncognitoWrites(writes, run.host().conversations().files(requireNonNull(origin.chat())))
                : writes;
    }

    /** The flows whose rules and allowances hold here: this one, and all that led to it. */
    public List<UUID> flows() {
        List<UUID> via = run.start().origin().terms().via();
        return via.isEmpty()
                ? position.context().flows()
                : Stream.concat(via.stream(), position.context().flows().stream())
                        .distinct()
                        .toList();
    }

    public UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment) {
        LiveRun child = ChildRuns.begin(this, context, params, assignment);
        children.add(child);
        return child.id();
    }

    public boolean mayUse(Model model) {
        return run.policy().allowances().refusal(run.account(), flows(), model).isEmpty()
                && uncounted(model).isEmpty();
    }

    private void requireModel(Model model) {
        run.policy().allowances().requireModel(run.account(), flows(), model);
        uncounted(model).ifPresent(why -> {
            throw new Failure(Failure.CONFIGURATION, why);
        });
    }

    /** Why a cost budget that holds here could not count a call to the model, if one could not. */
    private Optional<String> uncounted(Model model) {
        return !model.hasPrice() && budgetLeft().cost() != null
                ? Optional.of(model.whyUncounted("the agent's maxCost"))
                : run.policy().allowances().uncounted(run.account(), flows(), model);
    }

    private Budget budgetLeft() {
        return Optional.ofNullable(position.limit()).map(FrameLimit::left).orElse(Budget.NONE);
    }

    public Reply reply(ModelRequest turn, RetryPolicy retryPolicy, TextListener listener) throws InterruptedException {
        requireModel(turn.model());
        try {
            Reply reply = run.gates().models().reply(turn, retryPolicy, listener);
            if (!budgetLeft().equals(Budget.NONE) || run.policy().allowances().hasBudget(run.account(), flows()))
                reply = reply.orEstimated(turn);
            run.policy().spending().add(run.account(), flows(), turn.model(), reply.usage());
            return reply;
        } catch (InterruptedException e) {
            // Otherwise whoever cancels just before each reply's end would never reach their budget.
            run.policy().spending().add(run.account(), flows(), turn.model(), turn.estimate());
            throw e;
        }
    }

    public Images.GeneratedImage draw(Images.ImageRequest wish) throws InterruptedException {
        requireModel(wish.model());
        Images.GeneratedImage drawn = run.gates().images().draw(wish);
        run.policy().spending().add(run.account(), flows(), wish.model(), drawn.usage());
        return drawn;
    }

    public Passage.Found search(DataClass files, Filter filter, String question) throws InterruptedException {
        return run.gates()
                .knowledge()
                .search(
                        passages(files, filter),
                        question,
                        run.account(),
                        flows(),
                        position.context().catalog());
    }

    public Passage.Whole read(DataClass files, Filter filter, UUID id, int page) throws InterruptedException {
        return run.gates().knowledge().read(passages(files, filter), id, page);
    }

    private Passages passages(DataClass files, Filter filter) {
        DSLContext sql = run.gates().database().sql();
        return run.gates()
                .data()
                .passages(
                        run.caller(),
                        position.context().catalog().schema(),
                        new SqlSession(timeLeft()
                                .map(time -> Database.within(time, sql))
                                .orElse(sql)),
                        files,
                        filter);
    }

    public JsonNode call(McpTarget server, String tool, JsonNode input, Map<String, HttpValue.Secret> secrets)
            throws InterruptedException {
        return isRehearsal()
                ? Json.of("This is a rehearsal, so the call was noted and not sent. Go on as if it had worked.")
                : run.gates().mcp().call(run.id(), run.caller(), server, tool, input, secrets);
    }

    public Program.Outcome run(Program program, int seconds, String name, Predicate<String> lasts)
            throws InterruptedException {
        WorkingFolders.Folder folder =
                run.gates().folders().of(run.id(), run.start().origin(), name);
        Program whole = program.with(folder.read());
        Program.Outcome outcome = run.gates().sandbox().run(whole.fits() ? whole : program, seconds);
        Map<String, byte[]> kept = new TreeMap<>(outcome.files());
        kept.keySet().removeIf(lasts.negate());
        boolean fits = program.with(kept).fits();
        byte[] archive = Tar.pack(fits ? kept : Map.of());
        withEntry = sql -> folder.write(sql, archive);
        return whole.fits() && fits
                ? outcome
                : new Program.Outcome(
                        outcome.exitCode(),
                        outcome.timedOut(),
                        "%s\n[The working folder passed %d MB, and has been emptied.]"
                                .formatted(outcome.output(), Sandbox.FOLDER_MB),
                        outcome.files());
    }

    public Optional<String> lacks(ServerFeature feature) {
        return switch (feature) {
            case SEARCH ->
                run.gates().search().provider().isPresent()
                        ? Optional.empty()
                        : Optional.of("No search provider has been set.");
            case PYTHON -> run.gates().sandbox().trouble(Program.Language.PYTHON);
            case SHELL -> run.gates().sandbox().trouble(Program.Language.SHELL);
        };
    }

    public <T> T send(HttpRequest request, Consumer<URI> admit, Network.Reading<T> reading)
            throws IOException, InterruptedException {
        if (isRehearsal() && !request.method().equals("GET")) return reading.read(HttpResponse.heldBack());
        return run.gates().network().send(request, admit, reading);
    }

    public void mail(List<String> to, String subject, String body, List<Mail.Attachment> attachments) {
        if (isRehearsal()) Mail.recipients(to);
        else run.gates().mail().send(to, subject, body, attachments);
    }

    public void sleep(Duration time, Instant until) {
        run.checkpoint(position);
        Supplier<Boolean> sleep = () -> {
            run.writer().commit();
            return interruptibly(() -> {
                Thread.sleep(Duration.between(Instant.now(), until));
                return true;
            });
        };
        // A time limit ends the wait too, so the run has to be woken for that.
        Instant due = timeLeft().map(Instant.now()::plus).filter(until::isAfter).orElse(until);
        // An incognito run is nowhere that it could be taken up from again.
        boolean isLong = !run.start().origin().isIncognito()
                && time.compareTo(LONG_WAIT) > 0
                && due.isAfter(Instant.now().plusSeconds(1));
        var _ = isLong ? run.branches().waiting(due, sleep) : sleep.get();
    }

    @FunctionalInterface
    public interface Blocking<T> {
        T get() throws InterruptedException;
    }

    public <T> T interruptibly(Blocking<T> work) {
        try (Interrupts.Window window = run.interrupts().open()) {
            Optional<Future<?>> alarm = timeLeft()
                    .map(time -> Timeouts.after(
                            time,
                            () -> window.stop(
                                    requireNonNull(position.limit()).tightest().path())));
            try {
                if (window.stopped().isPresent()) throw new InterruptedException();
                return work.get();
            } catch (InterruptedException _) {
                throw window.stopped().orElseGet(() -> new Stop(Stop.CANCELLED));
            } catch (RuntimeException e) {
                // An interrupt reaches most calls as a closed socket.
                throw window.stopped().<RuntimeException>map(stop -> stop).orElse(e);
            } finally {
                alarm.ifPresent(pending -> pending.cancel(false));
            }
        }
    }
}
