package dev.sluice.nodes.agent.call;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ApprovalNotice;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.UnsavedChangesWarning;
import dev.sluice.nodes.agent.context.AgentConversation;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the changes that an agent has made in memory and not saved. Before the agent ends, each is saved, approved for a later node, dropped
 * as denied, or reported as unsaved.
 */
public final class PendingChanges {
    /** @param release the function that saves these changes. Null for a tool that only adds files, to a data source that no file tool saves */
    private record WatchedSource(
            ToolGuard guard,
            String dataSource,
            ChangeAuthor author,
            @Nullable ToolFunction release) {
        boolean hasPartIn(TrackedObject tracked) {
            return tracked.authors()
                    .anyMatch(by -> by.tool().equals(author.tool()) && by.status() != ChangeAuthor.Status.DENIED);
        }

        ChangeAuthor denied() {
            return author.with(ChangeAuthor.Status.DENIED);
        }
    }

    private final Frame agent;
    private final List<ToolGuard> guards;
    private final List<WatchedSource> watched = new ArrayList<>();
    private boolean hasReminded;

    public PendingChanges(Frame agent, List<ToolGuard> guards) {
        this.agent = agent;
        this.guards = guards;
    }

    /** The files that code or an image adds to a data source are guarded like those of the agent's file tool on it. */
    public ChangeAuthor author(Tool tool, String dataSource) {
        ToolGuard own = guardOf(tool);
        ToolGuard guard = tool.isApprovedAsChanges()
                ? own
                : guards.stream()
                        .filter(other -> other.tool().type().isApprovedAsChanges()
                                && other.tool().type() instanceof UsesDataSource on
                                && on.dataSource().name().equals(dataSource))
                        .max(Comparator.comparing(other -> other.tool().needsApproval()))
                        .orElse(own);
        var author = new ChangeAuthor(
                agent.path() + "/tool" + guards.indexOf(guard),
                guard.tool().type().isApprovedAsChanges() && guard.asksBeforeSaving(agent)
                        ? ChangeAuthor.Status.NEEDS_APPROVAL
                        : ChangeAuthor.Status.UNGUARDED);
        if (!tool.isApprovedAsChanges() && guard.equals(own)) watch(new WatchedSource(guard, dataSource, author, null));
        return author;
    }

    public void guardsSaves(Tool tool, ToolFunction release) {
        String dataSource = ((UsesDataSource) tool).dataSource().name();
        watch(new WatchedSource(guardOf(tool), dataSource, author(tool, dataSource), release));
    }

    private void watch(WatchedSource one) {
        if (!watched.contains(one)) watched.add(one);
    }

    @SuppressWarnings("ReferenceEquality") // two tools may have the same settings
    private ToolGuard guardOf(Tool tool) {
        return guards.stream()
                .filter(guard -> guard.tool().type() == tool)
                .findFirst()
                .orElseThrow();
    }

    private static boolean hasAny(Frame frame, String step, WatchedSource one, Predicate<TrackedObject> wanted) {
        return frame.step(step, Boolean.class, scope -> {
            DataSourceAccess source = scope.source(one.dataSource());
            return source.pending().stream().map(source::stillPending).anyMatch(wanted);
        });
    }

    /** Reminds an agent that is about to finish to save its changes, at most once. Returns whether it did. */
    public boolean reminds(Frame turn, AgentConversation conversation) {
        if (hasReminded || turn.format() == RunFormat.V1 || hasJustFailedToSave(conversation)) return false;
        List<String> savers = new ArrayList<>();
        for (int i = 0; i < watched.size(); i++) {
            WatchedSource one = watched.get(i);
            if (one.guard().tool().type().canSave()
                    && hasAny(turn, "unsaved" + i, one, one::hasPartIn)
                    && DataSourceUseAfterAgent.of(agent, one.dataSource()) == DataSourceUseAfterAgent.NONE)
                savers.add(requireNonNull(one.release()).name());
        }
        hasReminded = !savers.isEmpty();
        if (hasReminded)
            conversation.tell(
                    "You have changes that are not saved, and they are lost if you finish now. Call %s to save them. If they should not be saved, say plainly that they were not."
                            .formatted(String.join(" and ", savers)));
        return hasReminded;
    }

    private static boolean hasJustFailedToSave(AgentConversation conversation) {
        List<Event.ToolFinished> calls = conversation.log();
        return !calls.isEmpty()
                && calls.getLast().error() != null
                && calls.getLast().name().startsWith("persist_");
    }

    /** Call this once the agent has ended. If the agent fails, this is skipped, and its changes still need their approval. */
    public void resolve() {
        if (agent.format() == RunFormat.V1) return;
        for (int i = 0; i < watched.size(); i++) resolve(agent.at("$changes" + i), watched.get(i));
    }

    /** In place of {@link #resolve}, for an agent that has failed or been stopped. It names the changes that no later node can save. */
    public void reportLost(boolean endsTheRun) {
        if (agent.format().isBefore(RunFormat.V3)) return;
        for (int i = 0; i < watched.size(); i++) {
            WatchedSource one = watched.get(i);
            if (endsTheRun
                    || !DataSourceUseAfterAgent.of(agent, one.dataSource()).maySave())
                UnsavedChangesWarning.report(agent.at("$lost" + i), one.dataSource(), one::hasPartIn);
        }
    }

    private void resolve(Frame frame, WatchedSource one) {
        dropDenied(frame, "denied", one);
        if (!hasAny(frame, "pending", one, one::hasPartIn)) return;
        DataSourceUseAfterAgent use = DataSourceUseAfterAgent.of(agent, one.dataSource());
        if (use == DataSourceUseAfterAgent.NONE) UnsavedChangesWarning.report(frame, one.dataSource(), one::hasPartIn);
        if (!use.maySave()) return;
        if (!isReleased(frame, one)) {
            mark(frame, one, _ -> true, ChangeAuthor.Status.DENIED);
            UnsavedChangesWarning.report(
                    frame, one.dataSource(), tracked -> tracked.authors().anyMatch(one.denied()::equals));
            dropDenied(frame, "refused", one);
        } else if (use == DataSourceUseAfterAgent.PERSISTED) {
            mark(frame, one, by -> by.status() == ChangeAuthor.Status.UNGUARDED, ChangeAuthor.Status.LEFT_TO_NODE);
        }
    }

    private static boolean isReleased(Frame frame, WatchedSource one) {
        ToolFunction release = one.release();
        if (release == null) return true;
        var attempt = new GuardedCall(one.guard(), CallValues.of(release, Json.object()));
        attempt.prepare(frame, release.name(), List.of());
        // Rules match the model's functions, so they are applied to the save function that it should have called.
        RuleOutcome outcome = one.guard().tool().type().canSave()
                ? frame.step("ruling", RuleOutcome.class, scope -> attempt.judge(scope, frame.context(), false))
                : RuleOutcome.NONE;
        try {
            var _ = attempt.use(frame.at("save"), outcome);
            if (!attempt.remark().isEmpty()) ApprovalNotice.defer(frame, "Saving the assistant's changes");
            return true;
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.DENIED)) throw failure;
            frame.log("why", new Event.Warning(failure.getMessage()));
            return false;
        }
    }

    private static void mark(
            Frame frame, WatchedSource one, Predicate<ChangeAuthor> which, ChangeAuthor.Status status) {
        frame.step("mark", scope -> {
            DataSourceAccess source = scope.source(one.dataSource());
            source.add(source.pending().stream()
                    .filter(one::hasPartIn)
                    .map(tracked -> tracked.attributed(
                            by -> by != null && by.tool().equals(one.author().tool()) && which.test(by)
                                    ? by.with(status)
                                    : by))
                    .toList());
        });
    }

    /** Later nodes and the result then see the objects as they really are. */
    private static void dropDenied(Frame frame, String step, WatchedSource one) {
        frame.step(step, scope -> {
            DataSourceAccess source = scope.source(one.dataSource());
            List<TrackedObject> denied = source.pending().stream()
                    .filter(tracked -> tracked.authors().anyMatch(one.denied()::equals))
                    .toList();
            if (denied.isEmpty()) return;
            source.remove(denied.stream()
                    .filter(tracked -> tracked.without(one.denied()).isEmpty())
                    .toList());
            source.add(denied.stream()
                    .flatMap(tracked -> tracked.without(one.denied()).stream())
                    .toList());
        });
    }
}
