package dev.sluice.connect;

import dev.sluice.outbound.HttpValue;
import java.net.URI;
import java.util.Map;

/** Which MCP server a flow means. */
public sealed interface McpTarget {
    String name();

    /** One that the flow gives the address of, which is guarded like any other that a flow gives. */
    record At(String name, URI url, Map<String, HttpValue> headers) implements McpTarget {}

    /** @param account whose it uses, if it has accounts: {@link #CALLER}, {@link #TEAM}, or a user's name with @ in front */
    record Connected(String name, String account) implements McpTarget {}

    String CALLER = "caller";
    String TEAM = "team";
}
