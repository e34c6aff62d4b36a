package dev.sluice.flow.setting;

import dev.sluice.access.User;
import dev.sluice.connect.McpTarget;
import dev.sluice.script.Env;
import java.util.List;

/** A tool that gives an agent the tools of MCP servers. */
public interface ListsMcpTools {
    /** The servers whose tools it offers without listing them by name, as that user would reach them outside a run. */
    List<McpTarget> unlisted(User by, Env env);
}
