package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.connect.McpTarget;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.Passage;
import dev.sluice.data.Passages;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Ability;
import dev.sluice.flow.Context;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Stop;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.Budget;
import dev.sluice.model.Images;
import dev.sluice.model.Model;
import dev.sluice.model.Patience;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Turn;
import dev.sluice.outbound.Answer;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Outgoing;
import dev.sluice.outbound.Request;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.script.Tar;
import dev.sluice.store.Database;
import dev.sluice.value.Alarms;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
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
final class Reach {
    private static final Duration LONG_WAIT = Duration.ofMinutes(1);

    private final Execution run;
    private final Place place;
    private final List<Execution> children = new ArrayList<>();
    private @Nullable DSLContext transaction;
    private @Nullable Writes data;
    private @Nullable Consumer<DSLContext> withEntry;

    Reach(Execution run, Place place) {
        this.run = run;
        this.place = place;
    }

    Execution run() {
        return run;
    }

    Place place() {
        return place;
    }

    boolean isRehearsal() {
        return run.start().origin().rehearsal() != null;
    }

    Optional<Duration> timeLeft() {
        return Optional.ofNullable(place.limit())
                .map(limit -> limit.tightest().deadline().minus(run.activeTime()));
    }

    /** The work, the journal's buffer and the runs that it starts are committed together, or not at all. */
    <T> T inTransaction(Supplier<T> work) {
        List<T> result = new ArrayList<>(1);
        run.recorder()
                .commitWith(
                        sql -> {
                            transaction = sql;
                            result.add(work.get());
                        },
                        sql -> Offspring.queue(sql, children));
        return result.getFirst();
    }

    /** What a call has left to be stored in the transaction of its journal entry. */
    Optional<Consumer<DSLContext>> writeWithEntry() {
        return Optional.ofNullable(withEntry);
    }

    DSLContext transaction() {
        return requireNonNull(transaction, "only a write can");
    }

    Writes data() {
        if (data == null) data = open(sql());
        return data;
    }

    /** In a write, its transaction. */
    DSLContext sql() {
        return requireNonNullElse(transaction, run.gates().database().sql());
    }

    /** Its statements can't be interrupted, so the database is asked to end them when time is up. */
    private Writes open(DSLContext sql) {
        Origin origin = run.start().origin();
        DSLContext bounded = timeLeft()
                .or(() -> Optional.of(Execution.STALL_TIME).filter(_ -> origin.hasNoCaller()))
                .map(time -> Database.within(time, sql))
                .orElse(sql);
        Schema schema = place.context().library().schema();
        if (isRehearsal())
            return run.gates().data().insideRehearsal(run.caller(), schema, bounded, run.id(), run.staged());
        Writes writes = run.gates()
                .data()
                .insideFlow(run.caller(), schema, bounded, new ChangeListener.Cause(run.id(), origin.depth(), flows()));
        return origin.isIncognito()
                ? new IncognitoWrites(writes, run.host().secretary().files(requireNonNull(origin.chat())))
                : writes;
    }

    /** The flows whose rules and allowances hold here: this one, and all that led to it. */
    List<UUID> flows() {
        List<UUID> via = run.start().origin().terms().via();
        return via.isEmpty()
                ? place.context().flows()
                : Stream.concat(via.stream(), place.context().flows().stream())
                        .distinct()
                        .toList();
    }

    UUID start(Context context, Handover params, @Nullable Assignment assignment) {
        Execution child = Offspring.begin(this, context, params, assignment);
        children.add(child);
        return child.id();
    }

    boolean mayUse(Model model) {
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
        return Optional.ofNullable(place.limit()).map(Limit::left).orElse(Budget.NONE);
    }

    Reply reply(Turn turn, Patience patience, TextListener listener) throws InterruptedException {
        requireModel(turn.model());
        try {
            Reply reply = run.gates().models().reply(turn, patience, listener);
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

    Images.Drawn draw(Images.Wish wish) throws InterruptedException {
        requireModel(wish.model());
        Images.Drawn drawn = run.gates().images().draw(wish);
        run.policy().spending().add(run.account(), flows(), wish.model(), drawn.usage());
        return drawn;
    }

    Passage.Found search(ClassTable files, Filter filter, String question) throws InterruptedException {
        return run.gates()
                .knowledge()
                .search(
                        passages(files, filter),
                        question,
                        run.account(),
                        flows(),
                        place.context().library());
    }

    Passage.Whole read(ClassTable files, Filter filter, UUID id, int page) throws InterruptedException {
        return run.gates().knowledge().read(passages(files, filter), id, page);
    }

    private Passages passages(ClassTable files, Filter filter) {
        DSLContext sql = run.gates().database().sql();
        return run.gates()
                .data()
                .passages(
                        run.caller(),
                        place.context().library().schema(),
                        timeLeft().map(time -> Database.within(time, sql)).orElse(sql),
                        files,
                        filter);
    }

    JsonNode call(McpTarget server, String tool, JsonNode input, Map<String, Outgoing.Secret> secrets)
            throws InterruptedException {
        return isRehearsal()
                ? Json.of("This is a rehearsal, so the call was noted and not sent. Go on as if it had worked.")
                : run.gates().mcp().call(run.id(), run.caller(), server, tool, input, secrets);
    }

    Program.Outcome run(Program program, int seconds, String name, Predicate<String> lasts)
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

    Optional<String> lacks(Ability ability) {
        return switch (ability) {
            case SEARCH ->
                run.gates().search().provider().isPresent()
                        ? Optional.empty()
                        : Optional.of("No search provider has been set.");
            case PYTHON -> run.gates().sandbox().trouble(Program.Language.PYTHON);
            case SHELL -> run.gates().sandbox().trouble(Program.Language.SHELL);
        };
    }

    <T> T send(Request request, Consumer<URI> admit, Network.Reading<T> reading)
            throws IOException, InterruptedException {
        if (isRehearsal() && !request.method().equals("GET")) return reading.read(Answer.heldBack());
        return run.gates().network().send(request, admit, reading);
    }

    void mail(List<String> to, String subject, String body, List<Mail.Attachment> attachments) {
        if (isRehearsal()) Mail.recipients(to);
        else run.gates().mail().send(to, subject, body, attachments);
    }

    void sleep(Duration time, Instant until) {
        run.checkpoint(place);
        Supplier<Boolean> sleep = () -> {
            run.recorder().commit();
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
    interface Blocking<T> {
        T get() throws InterruptedException;
    }

    <T> T interruptibly(Blocking<T> work) {
        try (Interrupts.Window window = run.interrupts().open()) {
            Optional<Future<?>> alarm = timeLeft()
                    .map(time -> Alarms.after(
                            time,
                            () -> window.stop(
                                    requireNonNull(place.limit()).tightest().path())));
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
