package dev.sluice.flow.setting;

import java.util.List;

/** A part of a flow that uses MCP servers. */
public interface UsesMcp {

    /** Those that an admin has connected. */
    List<String> connected();

    AccountRef account();
}
