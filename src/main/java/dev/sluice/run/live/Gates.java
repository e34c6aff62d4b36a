package dev.sluice.run.live;

import dev.sluice.catalog.McpToolLists;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.DataGate;
import dev.sluice.model.Images;
import dev.sluice.model.Models;
import dev.sluice.outbound.Mail;
import dev.sluice.outbound.Network;
import dev.sluice.recall.Knowledge;
import dev.sluice.run.journal.GroupCommit;
import dev.sluice.script.Sandbox;
import dev.sluice.script.Scripts;
import dev.sluice.store.Database;
import org.springframework.stereotype.Component;

/** Every way out of a run. */
@Component
public record Gates(
        Database database,
        GroupCommit journal,
        DataGate data,
        Models models,
        Network network,
        Mail mail,
        Scripts scripts,
        Images images,
        McpClient mcp,
        McpToolLists mcpTools,
        WebSearch search,
        Sandbox sandbox,
        Knowledge knowledge,
        WorkingFolders folders,
        KeyLocks locks) {}
