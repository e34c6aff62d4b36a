package dev.sluice.flow.setting;

import dev.sluice.connect.McpTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;

/** Whose account is used at an MCP server. */
@Inline
public record McpAccount(@Default(McpTarget.CALLER) String name) implements Checked {
    @Override
    public void check(Check check) {
        if (!name.matches("caller|team|@.+"))
            check.problem(this, "This is caller, team, or a user's name with @ in front.");
    }
}
