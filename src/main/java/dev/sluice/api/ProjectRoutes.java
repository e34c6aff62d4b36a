package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.ProjectHistory;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Projects;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Name;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Projects: their flows, their applies, and going back. */
@RestController
@RequestMapping("/api/v1")
record ProjectRoutes(Projects projects) {
    record Membership(@Name @Nullable String project) {}

    @Doc("The projects that have a flow which you may open")
    @GetMapping("/projects")
    Page<Projects.Project> list(User caller, Paging paging) {
        return paging.slice(projects.list(caller));
    }

    @Doc("Puts a flow in a project or, with null, in none")
    @PutMapping("/flows/{flow}/project")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void move(User caller, @PathVariable String flow, @Body Membership body) {
        projects.move(caller, flow, body.project());
    }

    @Doc("A project's latest applies, the newest first")
    @GetMapping("/projects/{project}/applies")
    Page<ProjectHistory.ProjectApply> applies(User caller, @PathVariable String project, Paging paging) {
        return paging.slice(projects.history(caller, project));
    }

    @Doc(
            value = "Takes a project back to an earlier apply, and keeps the data of newer properties",
            query = {
                "to: The apply's number. Left out, the one before the one that the project is at",
                "drop: true lets values go that don't fit a property's earlier type",
                FlowRoutes.FORCE,
                BundleRoutes.DRY_RUN,
                BundleRoutes.PLAN
            })
    @PostMapping("/projects/{project}/rollback")
    ApplyResult rollBack(
            User caller, @PathVariable String project, @RequestParam @Nullable Integer to, HttpServletRequest request) {
        var options = new Publisher.Options(
                true,
                Publisher.Drop.allIf(JsonBodies.flag("drop", false, request)),
                JsonBodies.flag("force", false, request),
                false,
                false,
                JsonBodies.flag("dryRun", false, request),
                request.getParameter("plan"));
        return RefusedPlan.unlessRefused(projects.goBack(caller, project, to, options));
    }
}
