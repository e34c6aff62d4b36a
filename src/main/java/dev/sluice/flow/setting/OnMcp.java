package dev.sluice.flow.setting;

import java.util.List;

/** A part of a flow that uses MCP servers. */
public interface OnMcp {
    String ACCOUNT_HELP =
            "At a server with OAuth: caller for each caller's own account, team for the team's, or @ and your name to lend yours.";

    /** Those that an admin has connected. */
    List<String> connected();

    McpAccount account();
}
