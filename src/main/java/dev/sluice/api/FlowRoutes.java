package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.catalog.ApplyResult;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.Publisher;
import dev.sluice.catalog.Sharing;
import dev.sluice.flow.Flow;
import dev.sluice.flow.edit.Difference;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Drafts and versions. */
@RestController
@RequestMapping("/api/v1/flows")
class FlowRoutes {
    static final String FORCE = "force: true publishes a version that fails a test";

    record Listed(
            String name,
            List<String> owners,
            @Nullable Integer version,
            boolean unpublishedChanges,
            Instant updatedAt,
            @Nullable String outage) {}

    record Draft(JsonNode flow, int revision, List<Problem> problems, List<Problem> warnings) {
        static Draft of(Drafts.Draft draft) {
            return new Draft(
                    draft.checked().document(),
                    draft.stored().revision(),
                    draft.checked().problems(),
                    draft.checked().warnings());
        }
    }

    record Edit(JsonNode flow, int revision) {}

    record Rename(String path, String to, int revision) {}

    record NewName(String name) {}

    private final Drafts drafts;
    private final FlowVersions versions;
    private final Exports exports;
    private final Publisher publisher;
    private final Catalog catalog;
    private final Users users;
    private final McpToolLists toolLists;

    FlowRoutes(
            Drafts drafts,
            FlowVersions versions,
            Exports exports,
            Publisher publisher,
            Catalog catalog,
            Users users,
            McpToolLists toolLists) {
        this.toolLists = toolLists;
        this.users = users;
        this.drafts = drafts;
        this.versions = versions;
        this.exports = exports;
        this.publisher = publisher;
        this.catalog = catalog;
    }

    @Doc(value = "The flows that you may open", query = SharingRoutes.SCOPE)
    @GetMapping
    Page<Listed> list(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        Sharing.Scope scope = SharingRoutes.scope(request);
        return Paging.slice(
                drafts.list(caller).stream()
                        .filter(flow -> scope.has(flow, caller))
                        .map(flow -> new Listed(
                                flow.name(),
                                Sharing.ownersOf(flow, users),
                                flow.version(),
                                flow.hasUnpublishedChanges(catalog.snapshot()),
                                flow.updatedAt(),
                                flow.outage(catalog.snapshot()).orElse(null)))
                        .toList(),
                request);
    }

    @Doc(value = "Adds a flow as a draft", takes = Flow.class)
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    Draft create(@AuthenticationPrincipal User caller, HttpServletRequest request) throws IOException {
        return Draft.of(drafts.create(caller, JsonBodies.json(request)));
    }

    @Doc(value = "Renames a flow", takes = NewName.class)
    @PatchMapping("/{flow}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void renameFlow(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request)
            throws IOException {
        publisher.renameFlow(
                caller,
                drafts.get(caller, flow),
                JsonBodies.as(NewName.class, request).name());
    }

    @Doc("Deletes a flow with its versions. Its runs stay")
    @DeleteMapping("/{flow}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@AuthenticationPrincipal User caller, @PathVariable String flow) {
        publisher.deleteFlow(caller, drafts.get(caller, flow));
    }

    @Doc("A flow's draft, with its problems")
    @GetMapping("/{flow}/draft")
    Draft draft(@AuthenticationPrincipal User caller, @PathVariable String flow) {
        return Draft.of(drafts.open(caller, flow));
    }

    @Doc(
            value =
                    "Saves a draft, whatever its problems, unless it names what you may not use. A stale revision is 409",
            takes = Edit.class)
    @PutMapping("/{flow}/draft")
    Draft save(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request)
            throws IOException {
        Edit edit = JsonBodies.as(Edit.class, request);
        return Draft.of(drafts.save(caller, flow, edit.flow(), edit.revision()));
    }

    @Doc(value = "Changes a name in a draft, and what uses it", takes = Rename.class)
    @PostMapping("/{flow}/draft/rename")
    Draft rename(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request)
            throws IOException {
        Rename rename = JsonBodies.as(Rename.class, request);
        return Draft.of(drafts.rename(caller, flow, rename.path(), rename.to(), rename.revision()));
    }

    @Doc(value = "A draft as a bundle, with what it uses", gives = Bundle.class)
    @GetMapping("/{flow}/export")
    void export(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletResponse response)
            throws IOException {
        JsonBodies.sendReadable(exports.draft(caller, flow), response);
    }

    /** Without {@code from}, since the live version; without {@code to}, up to the draft. */
    @Doc(
            value = "What differs between two versions",
            query = {"from: Left out, the live version", "to: Left out, the draft"})
    @GetMapping("/{flow}/diff")
    Page<Difference> diff(
            @AuthenticationPrincipal User caller,
            @PathVariable String flow,
            @RequestParam @Nullable Integer from,
            @RequestParam @Nullable Integer to,
            HttpServletRequest request) {
        int since = from != null
                ? from
                : requireNonNullElse(drafts.get(caller, flow).version(), 0);
        return Paging.slice(
                Difference.between(versions.version(caller, flow, since), versions.version(caller, flow, to)), request);
    }

    @Doc(value = "Publishes the draft", query = FORCE)
    @PostMapping("/{flow}/publish")
    ApplyResult publish(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request) {
        return publisher.publishDraft(caller, drafts.editable(caller, flow), JsonBodies.flag("force", false, request));
    }

    @Doc(
            "For each MCP server that the flow takes tools from without listing them, the tools that its agents get and those that they don't")
    @GetMapping("/{flow}/mcp-tools")
    Page<McpToolLists.Listed> mcpTools(
            @AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request) {
        return Paging.slice(toolLists.of(caller, flow), request);
    }

    @Doc(value = "Chooses which of such a server's tools the flow's agents get", takes = McpToolLists.Choice.class)
    @PutMapping("/{flow}/mcp-tools")
    McpToolLists.Listed allowMcpTools(
            @AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request)
            throws IOException {
        return toolLists.choose(caller, flow, JsonBodies.as(McpToolLists.Choice.class, request));
    }

    @Doc("Who published which version when")
    @GetMapping("/{flow}/versions")
    Page<FlowVersions.Publication> versions(
            @AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request) {
        return Paging.slice(versions.history(caller, flow), request);
    }

    @Doc("The latest drafts with unpublished changes that a bundle has replaced")
    @GetMapping("/{flow}/replaced-drafts")
    Page<FlowVersions.ReplacedDraft> replacedDrafts(
            @AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request) {
        return Paging.slice(versions.replacedDrafts(caller, flow), request);
    }

    @Doc("One version's definition")
    @GetMapping("/{flow}/versions/{version}")
    JsonNode version(@AuthenticationPrincipal User caller, @PathVariable String flow, @PathVariable int version) {
        if (version == 0) throw Failure.notFound("version", version);
        return versions.version(caller, flow, version);
    }
}
