package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.Event;
import dev.sluice.flow.Node;
import dev.sluice.flow.TerminationReason;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunFollower;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.run.log.Runs;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ErrorNotice;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.runs.RehearsalView;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the draft, marks each node on the canvas as it goes, and shows how it ended. */
final class DraftRun extends Div {
    private static final int MAX_WARNINGS = 3;

    private final CurrentUser currentUser;
    private final Runs runs;
    private final DraftRunDialog.Factory runDialog;
    private final DraftEditor editor;
    private final Canvas canvas;
    private final Consumer<UUID> ended;
    private final Map<String, JsonNode> lastParams = new HashMap<>();
    private final Map<String, String> statuses = new HashMap<>();
    private final Set<String> elsewhere = new HashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private @Nullable BackgroundTask following;

    /** By each open question's id, the roles that it asks. */
    private final Map<UUID, List<String>> unanswered = new LinkedHashMap<>();

    DraftRun(
            CurrentUser currentUser,
            Runs runs,
            DraftRunDialog.Factory runDialog,
            DraftEditor editor,
            Canvas canvas,
            Consumer<UUID> ended) {
        this.ended = ended;
        this.currentUser = currentUser;
        this.runs = runs;
        this.runDialog = runDialog;
        this.editor = editor;
        this.canvas = canvas;
        setClassName("stack trial");
        setVisible(false);
    }

    void ask(Action action, boolean isRehearsal) {
        JsonNode last = lastParams.computeIfAbsent(action.name(), name -> {
            ObjectNode given = Json.object();
            editor.lastRun().values(currentUser.get(), name).ifPresent(given::setAll);
            return given.retain(Named.names(action.params()));
        });
        runDialog.create(editor, action.name(), isRehearsal).open(last, wanted -> {
            lastParams.put(action.name(), wanted.typed());
            start(action, wanted);
        });
    }

    private void start(Action action, DraftRunDialog.Wanted wanted) {
        dismiss();
        follow(runs.startAndFollow(wanted.start(), null, wanted.first()), action);
    }

    /** One that has been started from a step of the action on the canvas. */
    void follow(UUID run) {
        dismiss();
        follow(runs.follow(currentUser.get(), run, 0), editor.action().orElseThrow());
    }

    private void follow(RunFollower follower, Action action) {
        User caller = currentUser.get();
        UUID id = follower.runId();
        show(runs.get(caller, id));
        following = BackgroundTask.follow(this, follower, events -> {
            events.forEach(logged -> track(logged, action.name()));
            canvas.mark(statuses);
            show(runs.get(caller, id));
            if (events.stream().anyMatch(logged -> logged.event() instanceof Event.RunFinished)) ended.accept(id);
        });
    }

    private void track(Logged logged, String action) {
        switch (logged.event()) {
            // Another action's nodes may have the same ids, and another flow's actions the same names.
            case Event.NodeStarted node when node.flow() != null -> elsewhere.add(logged.path());
            case Event.NodeStarted node
            when node.action().equals(action) -> statuses.put(requireNonNull(logged.node()), "running");
            case Event.NodeFinished node -> {
                if (!elsewhere.remove(logged.path()) && node.action().equals(action))
                    statuses.put(requireNonNull(logged.node()), node.status());
            }
            case Event.ApprovalRequested asked ->
                unanswered.put(asked.id(), asked.question().approvers());
            case Event.RunForked _ -> warnings.clear();
            case Event.Warning warning when warnings.size() < MAX_WARNINGS -> warnings.add(warning.message());
            case Event.ApprovalAnswered answered -> unanswered.remove(answered.id());
            default -> {}
        }
    }

    private void show(Run run) {
        removeAll();
        setVisible(true);
        String agents = run.agents().stream()
                .map(Run.Agent::terminationReason)
                .filter(Objects::nonNull)
                .distinct()
                .map(reason -> " · Agent: " + TerminationReason.labelOf(reason))
                .collect(joining());
        Div head = div(
                "row", StatusBadges.chipOf(run.status()), span("caption grow clip", Formats.duration(run) + agents));
        if (!run.status().hasEnded())
            head.add(button("Stop", "square", () -> runs.cancel(currentUser.get(), run.id())));
        if (run.rehearsal())
            head.add(
                    run.status().hasEnded()
                            ? RehearsalView.link("See what it would change", run.id())
                            : StatusBadges.changesChip(run).orElseThrow());
        head.add(RunsView.link("Open the run log", run.id()), iconButton("Dismiss", "x", this::dismiss));
        add(head);
        if (!run.status().hasEnded())
            unanswered.values().stream().distinct().map(DraftRun::waitingFor).forEach(this::add);
        if (run.parent() != null)
            warnings.forEach(message ->
                    add(Components.notice("warning", "triangle-exclamation-point", ErrorText.plain(message))));
        Failure.Info error = run.error();
        JsonNode result = run.result();
        if (error != null)
            add(new ErrorNotice(
                    error,
                    currentUser.get(),
                    label -> placeOf(error.node(), run.action())
                            .map(place -> Components.linkButton(label, "", () -> editor.select(place)))));
        if (result != null && !result.equals(Json.object())) add(Components.value("Result", "", result));
    }

    private Optional<String> placeOf(@Nullable String node, String action) {
        return Named.find(editor.checked().flow().actions(), action).stream()
                .flatMap(found -> Shapes.all(Node.class, found))
                .filter(one -> one.id().equals(node))
                .findFirst()
                .map(editor.checked()::placeOf);
    }

    private static Div waitingFor(List<String> roles) {
        return roles.isEmpty()
                ? div(
                        "row",
                        Components.notice("warning grow", "user-check", "It is waiting for your approval."),
                        new RouterLink("Open Approvals", ApprovalsView.class))
                : Components.notice(
                        "warning",
                        "user-check",
                        "It is waiting for approval by someone other than you, with the role %s."
                                .formatted(String.join(" or ", roles)));
    }

    void dismiss() {
        if (following != null) following.stop();
        statuses.clear();
        unanswered.clear();
        warnings.clear();
        elsewhere.clear();
        canvas.mark(statuses);
        setVisible(false);
    }
}
