package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.setting.FlowActionRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.FlowRef.UsesFlow;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Name;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "flow",
        icon = "workflow",
        help =
                "Lets the agent call the actions of a published flow, as the same caller. With an agent in that flow, this is delegation.")
record FlowTool(
        FlowRef flow,

        @Help("Goes in front of each action's name. Left out, it is the flow's.") @Name @Nullable
        String name,

        @Help("Tells the model what the flow is for. Left out, it is the flow's own.")
        @EditedAs(Control.TEXT_AREA)
        @Nullable
        String description,

        @Help(
                "All that the agent can call. With none, it is filled in with those that are not private now, so one that is added later must be ticked.")
        List<FlowActionRef> actions,

        @Help("Lets properties marked gdpr in a result reach the model.")
        boolean includeGdpr,

        @Help("Its results hold nothing that an outsider can write, so the agent may send to the addresses in them.")
        boolean trusted)
        implements Tool, UsesFlow, MayCallActions, KnownFunctions, Checked {
    private List<Action> offered(CatalogSnapshot.FlowVersion version) {
        return version.flow().actions().stream()
                .filter(action -> !action.isPrivate()
                        && (actions.isEmpty()
                                || Named.find(actions, action.name()).isPresent()))
                .toList();
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        CatalogSnapshot.FlowVersion version = flow.in(frame.context())
                .orElseThrow(() -> Failure.configuration("The flow %s is gone.".formatted(flow.name())));
        String about = description != null
                ? description
                : requireNonNullElse(version.flow().description(), "");
        return offered(version).stream()
                .map(action -> ActionFunction.of(frame, version, action, Json.object(), includeGdpr)
                        .named(
                                requireNonNullElse(name, flow.name()) + "_" + action.name(),
                                about,
                                new ActionFunction.Caller(session.provenance(), Json.object(), trusted)))
                .toList();
    }

    @Override
    public void check(Check check) {
        if (!actions.isEmpty()) return;
        flow.in(check.context()).map(this::offered).map(Named::names).ifPresent(all -> {
            List<FlowTool> earlier = earlier(check);
            List<String> kept = all.stream()
                    .filter(action -> earlier.stream()
                            .allMatch(old -> old.actions.isEmpty()
                                    || Named.find(old.actions, action).isPresent()))
                    .toList();
            if (kept.isEmpty())
                check.problem(
                        this,
                        "actions",
                        "Choose the actions of %s that the agent can call. %s"
                                .formatted(flow.name(), Texts.choices(all)));
            else check.fillIn(this, "actions", Json.of(kept));
        });
    }

    /** This tool in the flow's previous version, so that an action added since is not offered. If several could be it, all of them. */
    private List<FlowTool> earlier(Check check) {
        List<FlowTool> alike = check.earlier()
                .forerunners(
                        FlowTool.class,
                        old -> check.renames()
                                .flows()
                                .getOrDefault(old.flow.name(), old.flow.name())
                                .equals(flow.name()));
        List<FlowTool> namesakes =
                alike.stream().filter(old -> Objects.equals(old.name, name)).toList();
        return namesakes.isEmpty() ? alike : namesakes;
    }

    @Override
    public Card card(FlowContext context) {
        List<String> names =
                flow.in(context).map(this::offered).map(Named::names).orElse(List.of());
        return new Card(
                requireNonNullElse(name, flow.name()),
                "Flow · " + Texts.count(names.size(), "action"),
                names.stream().limit(8).map(action -> Texts.shorten(action, 30)).toList());
    }

    @Override
    public Optional<List<String>> inputs(FlowContext context) {
        return Optional.of(ActionFunction.inputsOf(reached(context)));
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return flow.in(from).stream()
                .flatMap(version ->
                        offered(version).stream().map(action -> FlowContext.of(from.catalog(), version, action)));
    }

    @Override
    public List<String> functions(FlowContext context) {
        return reached(context)
                .map(called -> requireNonNullElse(name, flow.name()) + "_"
                        + called.action().name())
                .toList();
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return ActionFunction.exposure(reached(context), List.of(), trusted);
    }

    @Override
    public boolean mayVouch(FlowContext context) {
        return trusted || reached(context).anyMatch(ActionFunction::returnsTrustedProperties);
    }
}
