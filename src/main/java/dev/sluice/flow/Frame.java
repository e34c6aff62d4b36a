package dev.sluice.flow;

import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.model.Budget;
import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Binding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * All that a node may do, at one place in a run.
 *
 * <p>Each verb is recorded in the journal under the frame's path and the verb's name, which must be unique there. If
 * the journal already has it, as after a crash, the verb returns what it returned then, or throws what it threw, and
 * its lambda is not run. So whatever a node decides, it must decide from what verbs return. A result that is an {@link
 * Event} also shows in the run log.
 */
@PluginApi(partly = true)
public interface Frame {

    /** Work outside Sluice. An interrupt must end it. */
    @FunctionalInterface
    interface Call<T> {
        T make(CallContext context) throws InterruptedException;
    }

    /** The definitions that hold here. They don't change during a run. */
    @PluginApi
    FlowContext context();

    String path();

    /** A frame one level down, such as for one round of a loop. */
    @PluginApi
    Frame at(Object segment);

    /** Reads and changes variables and data sources, all at once as far as other branches can tell. */
    @PluginApi
    <T> T step(String name, Class<T> type, Function<Scope, T> work);

    /** A step that also queries the database. Other branches go on while it waits for an answer. */
    <T> T read(String name, Class<T> type, BiFunction<Scope, DataReader, T> work);

    /** A step that changes the database, in one transaction with its journal entry. */
    default <T> T write(String name, Class<T> type, BiFunction<Scope, DataWriter, T> work) {
        return write(name, Optional.empty(), type, work);
    }

    /**
     * A write that may be to a connected database, and then changes nothing else. After a crash it has been made once or not at all, or it
     * throws {@code outcome_unknown}.
     *
     * @param database that of the classes which it saves
     */
    <T> T write(String name, Optional<String> database, Class<T> type, BiFunction<Scope, DataWriter, T> work);

    /** Performs an effect, and gives its answer. It holds no lock and no connection, and is interrupted when time is up. */
    @PluginApi
    default <T> T call(String name, Class<T> type, Effect<T> effect) {
        return call(name, type, (Call<T>) context -> context.perform(effect));
    }

    /** A call that does more than perform one effect, such as loading files for it or running code. */
    <T> T call(String name, Class<T> type, Call<T> work);

    /** Waits until that long after it was first reached. While all branches wait for over a minute, the run holds no thread. */
    @PluginApi
    void await(String name, Duration time);

    /** Waits like {@link #await} until a person answers, which counts towards no time limit. With nobody to ask, it is a no at once. */
    ApprovalDecision ask(String name, ApprovalQuestion question, Duration timeout);

    /** Tells the user who changed a call and approved it that it was refused as they changed it. */
    void tellOfRefusedEdit(String name, String approver, String label, String why);

    /**
     * Makes a one-time address, runs the body with it, and then waits like {@link #ask} for a request there, which may have come already.
     *
     * @return nothing if none came within that time of the address being made
     */
    Optional<JsonNode> awaitCallback(Duration timeout, boolean takesGet, Consumer<String> body);

    boolean canAskCaller();

    /** Where the params of this call of the action come from. */
    CallerProvenance callerProvenance();

    /** Notes values that a person has just approved. They are vouched for in the rest of the run. */
    void noteApproved(String name, List<String> values);

    /** This frame, for one call of that code. If the code is a plug-in's, the frame checks that it keeps the rules above. */
    Frame givenTo(Object code);

    /** The run's, as they hold in this frame's flow. */
    RunPolicy policy();

    /** Runs branches, so many at a time. When all have ended, throws what the first in the list to fail threw. */
    @PluginApi
    void fork(int atOnce, List<Runnable> branches);

    /** This frame with a time limit, after which its verbs throw a {@link Stop} with its path. It also meters usage. */
    Frame limitedTo(Duration time, Budget budget);

    /** Gives the nearest {@link #limitedTo} this much time from now. */
    void renew(Duration time);

    /**
     * Waits until these workers have ended, and cancels them if it is stopped first. What they have used and changed then
     * counts as this run's.
     */
    List<WorkerResult> join(List<UUID> workers);

    /** What led to the run. */
    RunOrigin origin();

    default RunFormat format() {
        return origin().format();
    }

    /** The id of the node that this is in. */
    String node();

    /** This frame, for a node that has a quicker answer to a failure than waiting. An automation retries no step there. */
    @PluginApi
    Frame catching();

    /** The run's part in a chat, if it has one and this data source has that chat's history. */
    Optional<ChatContext> chat(String dataSource);

    /** Whether the budget of this frame, of any around it, or of the month is spent. */
    boolean budgetIsSpent();

    /** Runs the body with the context's innermost names in scope, starting from these values. */
    @PluginApi
    <T> T enter(FlowContext context, Arguments values, Function<Frame, T> body);

    /** Runs the nodes of a lane, in order. */
    @PluginApi
    void run(Block block);

    /** Runs the body once no other call in this flow has that key. It waits like {@link #await}. */
    <T> T oneAtATime(Binding<String> key, Supplier<T> body);

    /** A step with no result. */
    @PluginApi
    default void step(String name, Consumer<Scope> work) {
        step(name, Boolean.class, scope -> {
            work.accept(scope);
            return true;
        });
    }

    @SuppressWarnings("unchecked") // an event's class is its own type
    default <E extends Event> void log(String name, E event) {
        step(name, (Class<E>) event.getClass(), _ -> event);
    }
}
