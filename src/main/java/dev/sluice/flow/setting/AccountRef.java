package dev.sluice.flow.setting;

import dev.sluice.connect.Accounts;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;

/** Whose account is used at an MCP server or a connection that people sign in to. */
@Inline
public record AccountRef(@Default(Accounts.CALLER) String name) implements Checked {
    public static final String HELP =
            "Where people sign in by OAuth: caller for each caller's own account, team for the team's, or @ and your name to lend yours.";

    @Override
    public void check(Check check) {
        if (!name.matches("caller|team|@.+"))
            check.problem(this, "This is caller, team, or a user's name with @ in front.");
    }
}
