package dev.sluice.ui.kit;

import static java.util.Objects.requireNonNull;

import com.vaadin.flow.server.VaadinSession;
import dev.sluice.access.ApiKeys;
import dev.sluice.access.Audit;
import dev.sluice.access.BrowserTokens;
import dev.sluice.access.MasterKeyRotation;
import dev.sluice.access.Passwords;
import dev.sluice.access.Secrets;
import dev.sluice.access.SignIn;
import dev.sluice.access.SignIns;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Examples;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.Publisher;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.chat.UserErasure;
import dev.sluice.connect.McpAccounts;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpServers;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.DataGate;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.model.Models;
import dev.sluice.notification.Notifications;
import dev.sluice.policy.Policy;
import dev.sluice.recall.Knowledge;
import dev.sluice.recall.Memories;
import dev.sluice.recall.MemoryVersions;
import dev.sluice.recall.Skills;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.Evaluations;
import dev.sluice.rehearsal.FlowTests;
import dev.sluice.rehearsal.Rehearsals;
import dev.sluice.rehearsal.Replays;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.Approvals;
import dev.sluice.run.HttpTrials;
import dev.sluice.run.RunErasure;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.Runner;
import dev.sluice.run.Runs;
import dev.sluice.script.Scripts;
import dev.sluice.trigger.Automations;
import java.util.UUID;
import org.springframework.security.core.context.SecurityContextHolder;

/** The services, and who is using them. */
@org.springframework.stereotype.Component
public record Backend(
        Users users,
        TimeZones zones,
        Passwords passwords,
        ApiKeys keys,
        Secrets secrets,
        MasterKeyRotation rotation,
        Models models,
        DataGate data,
        Catalog catalog,
        Publisher publisher,
        Drafts drafts,
        FlowVersions versions,
        Exports exports,
        Examples examples,
        RunnableActions runnables,
        Automations automations,
        Notifications notifications,
        Runs runs,
        BrowserTokens passes,
        ChatAccess access,
        Conversations conversations,
        SharedConversations shares,
        Scripts scripts,
        Approvals approvals,
        Policy policy,
        Audit audit,
        RunErasure erasure,
        UserErasure userErasure,
        SignIns signIns,
        Runner runner,
        RunChanges changes,
        ChangeReports reports,
        Replays replays,
        Rehearsals rehearsals,
        FlowTests tests,
        Evaluations evaluations,
        McpServers mcpServers,
        McpClient mcp,
        McpToolLists mcpTools,
        McpAccounts accounts,
        WebSearch search,
        HttpTrials httpTrials,
        Memories memories,
        MemoryVersions memoryVersions,
        Skills skills,
        Knowledge knowledge) {
    public User caller() {
        return users.get(UUID.fromString(
                        requireNonNull(SecurityContextHolder.getContext().getAuthentication())
                                .getName()))
                .requireActive();
    }

    /** That of the session which the present request belongs to. */
    public SignIn signIn() {
        return (SignIn) requireNonNull(VaadinSession.getCurrent().getSession().getAttribute(SignIn.ATTRIBUTE));
    }

    public CatalogSnapshot snapshot() {
        return catalog.snapshot();
    }
}
