package dev.sluice.flow.setting;

import dev.sluice.connect.McpTarget;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Inline;
import java.util.List;

/** A part of a flow that uses MCP servers. */
public interface UsesMcp {

    /** Those that an admin has connected. */
    List<String> connected();

    AccountRef account();

}
