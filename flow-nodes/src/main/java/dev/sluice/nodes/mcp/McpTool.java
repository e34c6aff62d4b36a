package dev.sluice.nodes.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.effect.McpListEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Target;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.ListsMcpTools;
import dev.sluice.flow.setting.McpToolName;
import dev.sluice.flow.setting.UsesMcpServer;
import dev.sluice.flow.setting.UsesMcpServer.McpName;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.script.Env;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Kind(name = "mcp", label = "MCP server", icon = "plug", help = "Gives the agent an MCP server's tools.")
record McpTool(
        @Help(NAME_HELP) McpName name,
        @Help(URL_HELP) @Nullable Binding<String> url,
        @Help(HEADERS_HELP) HttpFields headers,

        @Help(AccountRef.HELP) @VisibleWhen(setting = "url", is = "")
        AccountRef account,

        @Help(
                "The tools that the agent may use. Left out, it has those that the server had when they were first listed for this flow.")
        @Nullable
        List<McpToolName> only,

        @Help("The tools that “Approval” and “High risk” guard. With none, they guard all.")
        List<McpToolName> approvalFor,

        @Help(
                "The tools whose results hold nothing that an outsider can write, so the agent may send to the addresses in them.")
        List<McpToolName> trusted,

        @Help(
                "For each tool, the arguments that say where something goes or what is destroyed. For one that is left out, they are told from its schema.")
        @EditedAs(Control.MCP_TARGETS)
        Map<String, List<String>> targets)
        implements Tool, UsesMcpServer, ListsMcpTools {

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        McpTarget server = target(frame);
        McpClient.Listing listing = frame.call(
                "list", McpClient.Listing.class, new McpListEffect(server, only == null ? null : Named.names(only)));
        String connect = listing.connect();
        if (connect != null) {
            frame.log("unconnected", new Event.Warning(connect));
            return List.of(new ToolFunction(
                            McpToolFunctions.nameOf(name.name(), "connect"),
                            "The tools of %s can't be used until the person connects their account. This gives the link to pass on to them."
                                    .formatted(name.name()),
                            List.of(),
                            true,
                            (_, _) -> Json.of(connect),
                            "Got a link to connect " + name.name())
                    .exposing(Exposure.NONE));
        }
        List<String> missing = Named.names(requireNonNullElse(only, approvalFor)).stream()
                .filter(tool -> Named.find(listing.tools(), tool).isEmpty())
                .toList();
        // Under another name, the tool that needs approval would be there unguarded.
        if (!missing.isEmpty() && only == null)
            throw Failure.configuration("approvalFor names %s, which the MCP server %s doesn't have."
                    .formatted(String.join(", ", missing), name.name()));
        if (!missing.isEmpty())
            frame.log(
                    "missing",
                    new Event.Warning(
                            "The MCP server %s has no tool %s.".formatted(name.name(), String.join(", ", missing))));
        List<String> unknown = Stream.concat(Named.names(trusted).stream(), targets.keySet().stream())
                .filter(tool ->
                        only == null && Named.find(listing.tools(), tool).isEmpty())
                .toList();
        if (!unknown.isEmpty())
            frame.log(
                    "unknown",
                    new Event.Warning("trusted or targets names %s, which the MCP server %s doesn't have."
                            .formatted(String.join(", ", unknown), name.name())));
        Label results = exposure(frame.context()).result();
        return listing.tools().stream()
                .map(tool -> McpToolFunctions.of(server, tool, exposure(tool, results.isPrivate())))
                .toList();
    }

    private Exposure exposure(McpFunction tool, boolean isPrivate) {
        var inferred = InferredTargets.of(tool);
        List<String> marked = targets.get(tool.name());
        List<Target> found = marked == null
                ? inferred.targets(targets.isEmpty())
                : marked.stream()
                        .map(argument -> Target.at(argument, Target.Kind.OTHER))
                        .toList();
        for (Target target : found)
            // Under another name, the argument would be there unchecked.
            if (!inferred.mayHave(target))
                throw Failure.configuration(
                        "targets names the argument %s, which the tool %s of the MCP server %s doesn't have. %s"
                                .formatted(
                                        target.name(),
                                        tool.name(),
                                        name.name(),
                                        Texts.choices(
                                                tool.input().path("properties").propertyNames())));
        return inferred.exposure(new Label(Label.Trust.OUTSIDE, isPrivate), found)
                .trustedIf(Named.find(trusted, tool.name()).isPresent());
    }

    /** Only the marked targets are known before a run. */
    @Override
    public Exposure exposure(FlowContext context) {
        boolean areAllMarked = only != null && targets.keySet().containsAll(Named.names(only));
        List<Target> marked = targets.values().stream()
                .flatMap(List::stream)
                .distinct()
                .map(argument -> Target.at(argument, Target.Kind.OTHER))
                .toList();
        return Tool.super
                .exposure(context)
                .with(areAllMarked && marked.isEmpty() ? Exposure.Access.WRITES : Exposure.Access.SENDS, marked)
                .trustedIf(only != null && trusted.containsAll(only));
    }

    @Override
    public List<McpTarget> unlisted(User by, Env env) {
        // With other headers than a run's, the server might list other tools.
        return only != null || Binding.isIn(headers.json().template())
                ? List.of()
                : List.of(target(headers.fixed(by), env));
    }

    /** All of a server's tools. The one that only gives a link is not among them. */
    @Override
    public boolean isApprovedAt(ToolFunction function) {
        return function.reachesOut()
                && (approvalFor.isEmpty()
                        || approvalFor.stream()
                                .anyMatch(tool -> McpToolFunctions.nameOf(name.name(), tool.name())
                                        .equals(function.name())));
    }

    @Override
    public void check(Check check) {
        UsesMcpServer.super.check(check);
        if (only == null) keepEarlierList(check);
        approvalFor.stream()
                .filter(tool -> only != null && !only.contains(tool))
                .forEach(tool -> check.problem(tool, "%s is not among the tools in only.".formatted(tool.name())));
        if (!approvalFor.isEmpty()
                && check.enclosing(ListedTool.class)
                        .filter(listed -> listed.approval() == Approval.NONE && !listed.highRisk())
                        .isPresent())
            check.problem(this, "approvalFor", "Nobody would be asked. Set approval to person or review.");
    }

    /** A bundle that leaves the list out must not widen one that was chosen. */
    private void keepEarlierList(Check check) {
        check
                .earlier()
                .forerunners(McpTool.class, old -> old.name.equals(name) || (url != null && url.equals(old.url)))
                .stream()
                .flatMap(old -> Stream.ofNullable(old.only))
                .map(Named::names)
                .reduce((some, others) -> some.stream().filter(others::contains).toList())
                .ifPresent(kept -> check.fillIn(this, "only", Json.of(kept)));
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                name.name(),
                "MCP server · " + (only == null ? "tools as first listed" : Texts.count(only.size(), "tool")),
                List.of());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public boolean mayVouch(FlowContext context) {
        return !trusted.isEmpty();
    }
}
