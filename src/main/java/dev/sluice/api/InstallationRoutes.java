package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.connect.OtherInstallation;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.value.Page;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The other installations that this one knows. */
@RestController
@RequestMapping("/api/v1/installations")
record InstallationRoutes(OtherInstallations installations) {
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
        return installations.test(caller, name);
    }

    @Doc("Forgets another installation and its key")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name) {
        installations.delete(caller, name);
    }
}
