package dev.sluice.flow.provenance;

import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.RunsSql;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.UsesMcpServer;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.value.Json;
import dev.sluice.value.PluginFaults;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells whether part of a flow has private data: from a class, a file, memory or something with credentials. */
public final class PrivateData {
    /** The name of a header or a query parameter that has one, even if it is not kept as a secret. */
    private static final Pattern CREDENTIAL = Pattern.compile("(?i)authorization|cookie|token|api.?key");

    private PrivateData() {}

    /** In a tool, or in any action that it reaches. */
    public static boolean isIn(Tool tool, FlowContext context) {
        return isIn(ActionFlows.ownParts(tool), context);
    }

    static boolean isIn(Stream<Object> parts, FlowContext context) {
        return parts.anyMatch(part -> isPrivate(part)
                || (part instanceof MayCallActions call && call.reached(context).anyMatch(PrivateData::isReachedFrom)));
    }

    static boolean isReachedFrom(FlowContext action) {
        return CallGraph.from(action).stream()
                .flatMap(reached -> Node.enabledParts(reached.action()))
                .anyMatch(PrivateData::isPrivate);
    }

    private static boolean isPrivate(Object part) {
        return switch (part) {
            case DataSource _, DataSourceRef _, SecretRef _, ConnectionRef _, RunsSql _ -> true;
            case HttpFields fields ->
                fields.hasSecrets()
                        || fields.json().template().propertyNames().stream().anyMatch(CREDENTIAL.asPredicate());
            case UsesMcpServer server
            when server.url() == null || !server.headers().json().template().equals(Json.object()) -> true;
            case SecretFinder.Sender sender ->
                sender.secrets().filter(found -> !found.places().isEmpty()).isPresent();
            case Tool tool -> tool.hasOwnData();
            // Nothing is known of what a plug-in's node reads.
            default ->
                part instanceof NodeType
                        && PluginFaults.pluginOf(part.getClass()).isPresent();
        };
    }
}
