package dev.sluice.connect;

import dev.sluice.outbound.HttpValue;
import java.net.URI;
import java.util.Map;

/** Which MCP server a flow means. */
public sealed interface McpTarget {
    String name();

    /** A server whose URL is in the flow, and is checked like any URL that a flow calls. */
    record ByUrl(String name, URI url, Map<String, HttpValue> headers) implements McpTarget {}

    /** @param account whose OAuth account to use: {@link Accounts#CALLER}, {@link Accounts#TEAM}, or a user's name with @ in front */
    record Connected(String name, String account) implements McpTarget {}
}
