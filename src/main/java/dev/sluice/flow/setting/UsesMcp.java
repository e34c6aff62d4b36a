package dev.sluice.flow.setting;

import dev.sluice.connect.McpTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** A part of a flow that uses MCP servers. */
public interface UsesMcp {
    String ACCOUNT_HELP =
            "At a server with OAuth: caller for each caller's own account, team for the team's, or @ and your name to lend yours.";

    /** Those that an admin has connected. */
    List<String> connected();

    McpAccount account();

    /** Whose account is used at an MCP server. */
    @Inline
    record McpAccount(@Default(McpTarget.CALLER) String name) implements Checked {
        @Override
        public void check(Check check) {
            if (!name.matches("caller|team|@.+"))
                check.problem(this, "This is caller, team, or a user's name with @ in front.");
        }
    }
}
