package dev.sluice.api;

import dev.sluice.access.MasterKeyRotation;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Help;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The team's secrets, each user's own, and the master key that encrypts them. */
@RestController
@RequestMapping("/api/v1")
record SecretRoutes(Secrets secrets, MasterKeyRotation rotation) {
    record SharedWith(
            @Help("Roles, and users' names with @ in front.")
            List<String> sharedWith) {}

    @Doc("The team's secrets, without their values")
    @GetMapping("/secrets")
    Page<Secrets.Listed> list(User caller, Paging paging) {
        return paging.slice(secrets.list(caller, false));
    }

    @Doc("Sets a secret, which is never shown again")
    @PutMapping("/secrets/{name}")
    Secrets.Listed put(User caller, @PathVariable String name, @Body Secrets.NewSecret secret) {
        return secrets.put(caller, false, name, secret);
    }

    @Doc("Changes who may use a secret. To change its hosts, set it again with its value")
    @PatchMapping("/secrets/{name}")
    Secrets.Listed share(User caller, @PathVariable String name, @Body SharedWith given) {
        return secrets.share(caller, name, given.sharedWith());
    }

    @Doc("Deletes a secret")
    @DeleteMapping("/secrets/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(User caller, @PathVariable String name) {
        secrets.delete(caller, false, name);
    }

    @Doc("Your own secrets, without their values")
    @GetMapping("/me/secrets")
    Page<Secrets.Listed> listOwn(User caller, Paging paging) {
        return paging.slice(secrets.list(caller, true));
    }

    @Doc("Sets a secret that only your own runs can send")
    @PutMapping("/me/secrets/{name}")
    Secrets.Listed putOwn(User caller, @PathVariable String name, @Body Secrets.NewSecret secret) {
        return secrets.put(caller, true, name, secret);
    }

    @Doc("Deletes a secret of your own")
    @DeleteMapping("/me/secrets/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteOwn(User caller, @PathVariable String name) {
        secrets.delete(caller, true, name);
    }

    @Doc("How many secrets the current and the previous master key have sealed")
    @GetMapping("/master-key")
    MasterKeyRotation.Sealing sealing(User caller) {
        return rotation.sealing(caller);
    }

    @Doc("Seals every secret with the current master key")
    @PostMapping("/master-key/rotate")
    MasterKeyRotation.Sealing rotate(User caller) {
        return rotation.rotate(caller);
    }
}
