package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Origin;
import dev.sluice.flow.guard.Approval;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.ListedTool;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.local.Param;
import dev.sluice.run.Follower;
import dev.sluice.run.engine.Start;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.approvals.ApprovalsView;
import dev.sluice.ui.data.Labels;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Background;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.Statuses;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the draft, marks each node on the canvas as it goes, and shows how it ended. */
final class Trial extends Div {
    private final Backend backend;
    private final Editor editor;
    private final Canvas canvas;
    private final Map<String, JsonNode> lastParams = new HashMap<>();
    private final Map<String, String> statuses = new HashMap<>();
    private final Set<String> elsewhere = new HashSet<>();
    private @Nullable Background following;
    private int unanswered;

    Trial(Backend backend, Editor editor, Canvas canvas) {
        this.backend = backend;
        this.editor = editor;
        this.canvas = canvas;
        setClassName("stack trial");
        setVisible(false);
    }

    void ask(Action action) {
        // An input data source is given as the ids of its objects.
        List<Param> asked = Stream.concat(
                        action.params().stream(),
                        action.dataSources().stream()
                                .filter(DataSource::input)
                                .map(source -> new Param(
                                        source.name(),
                                        null,
                                        source.description(),
                                        Type.REFERENCE,
                                        true,
                                        List.of(),
                                        source.objectClass().name(),
                                        null,
                                        null,
                                        false,
                                        null)))
                .toList();
        boolean hasAgents =
                Shapes.all(ListedTool.class, editor.checked().flow()).findAny().isPresent();
        if (asked.isEmpty() && !hasAgents) {
            start(action, Json.object(), ApprovalRange.AS_BUILT);
            return;
        }
        JsonNode last = lastParams.computeIfAbsent(action.name(), name -> {
            ObjectNode given = Json.object();
            editor.lastRun().values(backend.caller(), name).ifPresent(given::setAll);
            return given.retain(Named.names(action.params()));
        });
        var fields = new ValueFields(asked, last, Param::isNeeded, new Labels(backend).references());
        Select<ApprovalRange> approvals = approvals();
        approvals.setVisible(hasAgents);
        new Modal("Run " + action.name(), fields, approvals, caption("This runs the draft as you, on real data."))
                .offering("Run", () -> start(action, fields.values(), approvals.getValue()))
                .open();
    }

    private Select<ApprovalRange> approvals() {
        Map<ApprovalRange, String> choices = new LinkedHashMap<>();
        choices.put(ApprovalRange.AS_BUILT, "As the tools say");
        choices.put(new ApprovalRange(Approval.PERSON, Approval.PERSON), "Ask before every action and save");
        if (backend.policy().allowances().mayLowerApprovals(backend.caller()))
            choices.put(new ApprovalRange(Approval.NONE, Approval.NONE), "Skip the tools' approvals");
        Select<ApprovalRange> select = Kit.select("Approvals", choices.keySet(), ApprovalRange.AS_BUILT, _ -> {});
        select.setLabel("Approvals");
        select.setItemLabelGenerator(choices::get);
        return select;
    }

    private void start(Action action, JsonNode given, ApprovalRange approvals) {
        User caller = backend.caller();
        Context context = backend.runnables().draft(caller, editor.stored().name(), action.name());
        Handover params = backend.runnables().arguments(caller, context).read(given, ValueType.Spelling.TEXT_TOO, "");
        lastParams.put(action.name(), given);
        dismiss();
        Follower follower = backend.runs()
                .startAndFollow(
                        new Start(
                                caller,
                                context,
                                params,
                                backend.runnables()
                                        .withApprovals(Origin.of("the designer"), approvals, caller, context)),
                        null);
        UUID id = follower.runId();
        show(backend.runs().get(caller, id));
        following = Background.follow(this, follower, events -> {
            events.forEach(event -> mark(event, action));
            events.forEach(event -> unanswered += event.path("id").isString()
                    ? event.path("type").stringValue("").equals("approval.requested") ? 1 : -1
                    : 0);
            canvas.mark(statuses);
            show(backend.runs().get(caller, id));
        });
    }

    private void mark(JsonNode event, Action action) {
        // Another action's nodes may have the same ids, and another flow's actions the same names.
        String path = event.path("path").stringValue("");
        if (event.has("flow")) elsewhere.add(path);
        if (event.has("flow") || (event.has("action") && elsewhere.remove(path))) return;
        if (!event.path("action").stringValue("").equals(action.name())) return;
        statuses.put(event.path("node").stringValue(), event.path("status").stringValue("running"));
    }

    private void show(Run run) {
        removeAll();
        setVisible(true);
        String agents = run.agents().stream()
                .map(Run.Agent::terminationReason)
                .filter(Objects::nonNull)
                .distinct()
                .map(reason -> " · " + reason)
                .collect(joining());
        Div head =
                div("row", Statuses.chipOf(run.status()), span("caption grow clip", Statuses.duration(run) + agents));
        if (!run.status().hasEnded())
            head.add(button("Stop", "square", () -> backend.runs().cancel(backend.caller(), run.id())));
        head.add(RunsView.link("Open the run log", run.id()), iconButton("Dismiss", "x", this::dismiss));
        add(head);
        if (unanswered > 0 && !run.status().hasEnded())
            add(div(
                    "row",
                    Kit.notice(
                            "warning grow",
                            "user-check",
                            "It is waiting for approval. Where a tool has approvers, that must be someone other than you."),
                    new RouterLink("Open Approvals", ApprovalsView.class)));
        Failure.Info error = run.error();
        JsonNode result = run.result();
        if (error != null) add(Kit.notice("danger", "circle-x", error.message()));
        if (result != null) add(Kit.value("Result", "", result));
    }

    void dismiss() {
        if (following != null) following.stop();
        statuses.clear();
        unanswered = 0;
        elsewhere.clear();
        canvas.mark(statuses);
        setVisible(false);
    }
}
