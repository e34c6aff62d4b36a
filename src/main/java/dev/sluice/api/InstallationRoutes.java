package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.catalog.Promotions;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.connect.OtherInstallation;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** The other installations that this one knows. */
@RestController
@RequestMapping("/api/v1/installations")
record InstallationRoutes(OtherInstallations installations, Promotions promotions) {
    @Doc("The other installations, without their keys")
    @GetMapping
    Page<OtherInstallation> list(User caller, Paging paging) {
        return paging.slice(installations.list(caller));
    }

    @Doc("Adds or changes another installation. Its key is never shown again")
    @PutMapping("/{name}")
    OtherInstallation put(User caller, @PathVariable String name, @Body OtherInstallations.NewInstallation given) {
        return installations.put(caller, name, given);
    }

    @Doc("Asks another installation for its name, and whose key it has been given")
    @PostMapping("/{name}/test")
    OtherInstallations.Identity test(User caller, @PathVariable String name) throws InterruptedException {
        return installations.identify(installations.get(caller, name));
    }

    @Doc(
            value = "Applies a project or some flows, as they are live here, to another installation",
            gives = ApplyResult.class,
            query = {
                BundleRoutes.DRY_RUN,
                "plan: The planId of the dry run, without which nothing is applied. Unless the plan is still that one, this is refused with 409",
                "drop: true lets stored values go there, and the tests that a flow's list lacks",
                FlowRoutes.FORCE,
                "createAccounts: true makes the service accounts that its triggers run as, if they are missing there"
            })
    @PostMapping("/{name}/promote")
    JsonNode promote(
            User caller, @PathVariable String name, @Body Promotions.Selection selection, HttpServletRequest request)
            throws InterruptedException {
        var options = new Promotions.Options(
                JsonBodies.flag("drop", false, request),
                JsonBodies.flag("force", false, request),
                JsonBodies.flag("createAccounts", false, request));
        String plan = request.getParameter("plan");
        if (JsonBodies.flag("dryRun", false, request) == (plan != null))
            throw Failure.validation(
                    "Ask for the plan with dryRun=true. Then give its planId as plan, in place of dryRun.");
        Promotions.Outcome outcome = plan == null
                ? promotions.plan(caller, name, selection, options)
                : promotions.promote(caller, name, selection, options, plan);
        if (outcome.refusal() != null) throw new RefusedPlan(outcome.refusal(), outcome.plan());
        return outcome.plan();
    }

    @Doc("Forgets another installation and its key")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name) {
        installations.delete(caller, name);
    }
}
