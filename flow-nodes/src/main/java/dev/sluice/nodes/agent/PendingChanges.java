package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Tool;
import dev.sluice.flow.guard.Ruling;
import dev.sluice.flow.local.Author;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Source;
import dev.sluice.flow.local.Unsaved;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sees to the changes that an agent has made in memory and not saved. Before the agent ends, each is saved, approved for a later
 * node, dropped as denied, or reported as unsaved.
 */
final class PendingChanges {
    /** @param release null for a tool that only adds files, to a data source that no file tool saves */
    private record Watched(Guard guard, String dataSource, Author author, Tool.@Nullable Offer release) {
        boolean hasPartIn(Held held) {
            return held.authors()
                    .anyMatch(by -> by.tool().equals(author.tool()) && by.status() != Author.Status.DENIED);
        }

        Author denied() {
            return author.with(Author.Status.DENIED);
        }
    }

    private final Frame agent;
    private final List<Guard> guards;
    private final List<Watched> watched = new ArrayList<>();
    private boolean hasReminded;

    PendingChanges(Frame agent, List<Guard> guards) {
        this.agent = agent;
        this.guards = guards;
    }

    /** The files that code or an image adds to a data source are guarded like those of the agent's file tool on it. */
    Author author(Tool tool, String dataSource) {
        Guard own = guardOf(tool);
        Guard guard = tool.isApprovedAsChanges()
                ? own
                : guards.stream()
                        .filter(other -> other.tool().type().isApprovedAsChanges()
                                && other.tool().type() instanceof OnDataSource on
                                && on.dataSource().name().equals(dataSource))
                        .max(Comparator.comparing(other -> other.tool().needsAgreement()))
                        .orElse(own);
        var author = new Author(
                agent.path() + "/tool" + guards.indexOf(guard),
                guard.tool().type().isApprovedAsChanges() && guard.asksBeforeSaving(agent)
                        ? Author.Status.NEEDS_APPROVAL
                        : Author.Status.UNGUARDED);
        if (!tool.isApprovedAsChanges() && guard.equals(own)) watch(new Watched(guard, dataSource, author, null));
        return author;
    }

    void guardsSaves(Tool tool, Tool.Offer release) {
        String dataSource = ((OnDataSource) tool).dataSource().name();
        watch(new Watched(guardOf(tool), dataSource, author(tool, dataSource), release));
    }

    private void watch(Watched one) {
        if (!watched.contains(one)) watched.add(one);
    }

    @SuppressWarnings("ReferenceEquality") // two tools may have the same settings
    private Guard guardOf(Tool tool) {
        return guards.stream()
                .filter(guard -> guard.tool().type() == tool)
                .findFirst()
                .orElseThrow();
    }

    private static boolean hasAny(Frame frame, String step, Watched one, Predicate<Held> wanted) {
        return frame.step(step, Boolean.class, scope -> {
            Source source = scope.source(one.dataSource());
            return source.pending().stream().map(source::stillPending).anyMatch(wanted);
        });
    }

    /** For an agent that is about to finish. Gives whether it has been told to save first, which happens once. */
    boolean reminds(Frame turn, Conversation conversation) {
        if (hasReminded || turn.format() == RunFormat.V1 || hasJustFailedToSave(conversation)) return false;
        List<String> savers = new ArrayList<>();
        for (int i = 0; i < watched.size(); i++) {
            Watched one = watched.get(i);
            if (one.guard().tool().type().canSave()
                    && hasAny(turn, "unsaved" + i, one, one::hasPartIn)
                    && LaterUse.of(agent, one.dataSource()) == LaterUse.NONE)
                savers.add(requireNonNull(one.release()).name());
        }
        hasReminded = !savers.isEmpty();
        if (hasReminded)
            conversation.tell(
                    "You have changes that are not saved, and they are lost if you finish now. Call %s to save them. If they should not be saved, say plainly that they were not."
                            .formatted(String.join(" and ", savers)));
        return hasReminded;
    }

    private static boolean hasJustFailedToSave(Conversation conversation) {
        List<Event.ToolFinished> calls = conversation.log();
        return !calls.isEmpty()
                && calls.getLast().error() != null
                && calls.getLast().name().startsWith("persist_");
    }

    /** Once the agent has ended. If it fails, this is skipped, and its guarded changes stay guarded. */
    void settle() {
        if (agent.format() == RunFormat.V1) return;
        for (int i = 0; i < watched.size(); i++) settle(agent.at("$changes" + i), watched.get(i));
    }

    private void settle(Frame frame, Watched one) {
        dropDenied(frame, "denied", one);
        if (!hasAny(frame, "pending", one, one::hasPartIn)) return;
        LaterUse use = LaterUse.of(agent, one.dataSource());
        if (use == LaterUse.NONE) Unsaved.report(frame, one.dataSource(), one::hasPartIn);
        if (!use.maySave()) return;
        if (!isReleased(frame, one)) {
            mark(frame, one, _ -> true, Author.Status.DENIED);
            Unsaved.report(frame, one.dataSource(), held -> held.authors().anyMatch(one.denied()::equals));
            dropDenied(frame, "refused", one);
        } else if (use == LaterUse.PERSISTED) {
            mark(frame, one, by -> by.status() == Author.Status.UNGUARDED, Author.Status.LEFT_TO_NODE);
        }
    }

    private static boolean isReleased(Frame frame, Watched one) {
        Tool.Offer release = one.release();
        if (release == null) return true;
        Guard.Attempt attempt = one.guard().attempt(release, Json.object(), Json.object());
        // Rules are about the model's functions, so they hold for the one that it should have called.
        Ruling ruling = one.guard().tool().type().canSave()
                ? frame.step(
                        "ruling",
                        Ruling.class,
                        scope -> attempt.judge(scope, frame.context(), release.name(), false, List.of()))
                : Ruling.NONE;
        try {
            var _ = attempt.use(frame.at("save"), ruling);
            return true;
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.DENIED)) throw failure;
            frame.log("why", new Event.Warning(failure.getMessage()));
            return false;
        }
    }

    private static void mark(Frame frame, Watched one, Predicate<Author> which, Author.Status status) {
        frame.step("mark", scope -> {
            Source source = scope.source(one.dataSource());
            source.add(source.pending().stream()
                    .filter(one::hasPartIn)
                    .map(held -> held.attributed(
                            by -> by != null && by.tool().equals(one.author().tool()) && which.test(by)
                                    ? by.with(status)
                                    : by))
                    .toList());
        });
    }

    /** Later nodes and the result then see the objects as they really are. */
    private static void dropDenied(Frame frame, String step, Watched one) {
        frame.step(step, scope -> {
            Source source = scope.source(one.dataSource());
            List<Held> denied = source.pending().stream()
                    .filter(held -> held.authors().anyMatch(one.denied()::equals))
                    .toList();
            if (denied.isEmpty()) return;
            source.remove(denied.stream()
                    .filter(held -> held.without(one.denied()).isEmpty())
                    .toList());
            source.add(denied.stream()
                    .flatMap(held -> held.without(one.denied()).stream())
                    .toList());
        });
    }
}
