package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Exports;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.flow.Flow;
import dev.sluice.flow.edit.Difference;
import dev.sluice.flow.edit.FlowEdit;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Problem;
import dev.sluice.value.Unreadable;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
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
record FlowRoutes(
        Drafts drafts,
        FlowVersions versions,
        Exports exports,
        Publisher publisher,
        Catalog catalog,
        Users users,
        McpToolLists toolLists) {
    static final String FORCE = "force: true publishes a version that fails a test";

    record Listed(
            String name,
            List<String> owners,
            @Nullable Integer version,
            boolean unpublishedChanges,
            Instant updatedAt,
            @Nullable String outage,
            @Nullable String project,
            boolean retired) {}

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

    record Edits(List<FlowEdit> edits, int revision) {}

    record Edited(JsonNode flow, int revision, List<Problem> problems, List<Problem> warnings, List<String> selected) {}

    record Rename(String path, String to, int revision) {}

    record NewName(String name) {}

    @Doc(value = "The flows that you may open", query = SharingRoutes.SCOPE)
    @GetMapping
    Page<Listed> list(User caller, Paging paging, HttpServletRequest request) {
        Sharing.Scope scope = SharingRoutes.scope(request);
        return paging.slice(drafts.list(caller).stream()
                .filter(flow -> scope.has(flow, caller))
                .map(flow -> new Listed(
                        flow.name(),
                        Sharing.ownersOf(flow, users),
                        flow.version(),
                        flow.hasUnpublishedChanges(catalog.snapshot()),
                        flow.updatedAt(),
                        flow.outage(catalog.snapshot(), Unreadable::detail).orElse(null),
                        flow.project(),
                        flow.isRetired()))
                .toList());
    }

    @Doc(value = "Adds a flow as a draft", takes = Flow.class)
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    Draft create(User caller, HttpServletRequest request) throws IOException {
        return Draft.of(drafts.create(caller, JsonBodies.json(request)));
    }

    @Doc(value = "Renames a flow", takes = NewName.class)
    @PatchMapping("/{flow}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void renameFlow(User caller, @PathVariable String flow, HttpServletRequest request) throws IOException {
        publisher.renameFlow(
                caller,
                drafts.get(caller, flow),
                JsonBodies.as(NewName.class, request).name());
    }

    @Doc("Deletes a flow with its versions. Its runs stay")
    @DeleteMapping("/{flow}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String flow) {
        publisher.deleteFlow(caller, drafts.get(caller, flow));
    }

    @Doc("A flow's draft, with its problems")
    @GetMapping("/{flow}/draft")
    Draft draft(User caller, @PathVariable String flow) {
        return Draft.of(drafts.open(caller, flow));
    }

    @Doc("Saves a draft, whatever its problems, unless it names what you may not use. A stale revision is 409")
    @PutMapping("/{flow}/draft")
    Draft save(User caller, @PathVariable String flow, @Body Edit edit) {
        return Draft.of(drafts.save(caller, flow, edit.flow(), edit.revision()));
    }

    @Doc("Makes up to " + Drafts.MAX_EDITS
            + " edits to a draft, all or none, as the designer makes them. A stale revision is 409")
    @PostMapping("/{flow}/draft/edits")
    Edited edit(User caller, @PathVariable String flow, @Body Edits body) {
        Drafts.Edited edited = drafts.edit(caller, flow, body.edits(), body.revision());
        Draft draft = Draft.of(edited.draft());
        return new Edited(draft.flow(), draft.revision(), draft.problems(), draft.warnings(), edited.selected());
    }

    @Doc("Changes a name in a draft, and what uses it")
    @PostMapping("/{flow}/draft/rename")
    Draft rename(User caller, @PathVariable String flow, @Body Rename rename) {
        return Draft.of(drafts.rename(caller, flow, rename.path(), rename.to(), rename.revision()));
    }

    @Doc(value = "A draft as a bundle, with what it uses", gives = Bundle.class)
    @GetMapping("/{flow}/export")
    void export(User caller, @PathVariable String flow, HttpServletResponse response) throws IOException {
        JsonBodies.sendReadable(exports.draft(caller, flow), response);
    }

    /** Without {@code from}, since the live version; without {@code to}, up to the draft. */
    @Doc(
            value = "What differs between two versions",
            query = {"from: Left out, the live version", "to: Left out, the draft"})
    @GetMapping("/{flow}/diff")
    Page<Difference> diff(
            User caller,
            @PathVariable String flow,
            @RequestParam @Nullable Integer from,
            @RequestParam @Nullable Integer to,
            Paging paging) {
        int since = from != null
                ? from
                : requireNonNullElse(drafts.get(caller, flow).version(), 0);
        return paging.slice(
                Difference.between(versions.version(caller, flow, since), versions.version(caller, flow, to)));
    }

    @Doc(value = "Publishes the draft", query = FORCE)
    @PostMapping("/{flow}/publish")
    ApplyResult publish(User caller, @PathVariable String flow, HttpServletRequest request) {
        return publisher.publishDraft(caller, drafts.editable(caller, flow), JsonBodies.flag("force", false, request));
    }

    @Doc(
            "For each MCP server that the flow takes tools from without listing them, the tools that its agents get and those that they don't")
    @GetMapping("/{flow}/mcp-tools")
    Page<McpToolLists.Listed> mcpTools(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(toolLists.of(caller, flow));
    }

    @Doc("Chooses which of such a server's tools the flow's agents get")
    @PutMapping("/{flow}/mcp-tools")
    McpToolLists.Listed allowMcpTools(User caller, @PathVariable String flow, @Body McpToolLists.Choice choice) {
        return toolLists.choose(caller, flow, choice);
    }

    @Doc("Who published which version when")
    @GetMapping("/{flow}/versions")
    Page<FlowVersions.Publication> versions(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(versions.history(caller, flow));
    }

    @Doc("The latest drafts with unpublished changes that a bundle has replaced")
    @GetMapping("/{flow}/replaced-drafts")
    Page<FlowVersions.ReplacedDraft> replacedDrafts(User caller, @PathVariable String flow, Paging paging) {
        return paging.slice(versions.replacedDrafts(caller, flow));
    }

    @Doc("One version's definition")
    @GetMapping("/{flow}/versions/{version}")
    JsonNode version(User caller, @PathVariable String flow, @PathVariable int version) {
        if (version == 0) throw Failure.notFound("version", version);
        return versions.version(caller, flow, version);
    }
}
