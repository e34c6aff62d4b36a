package dev.sluice.api;

import dev.sluice.access.MasterKeyRotation;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The team's secrets, each user's own, and the key that seals them. */
@RestController
@RequestMapping("/api/v1")
class SecretRoutes {
    record SharedWith(
            @Help("Roles, and users' names with @ in front.")
            List<String> sharedWith) {}

    private final Secrets secrets;
    private final MasterKeyRotation rotation;

    SecretRoutes(Secrets secrets, MasterKeyRotation rotation) {
        this.secrets = secrets;
        this.rotation = rotation;
    }

    @Doc("The team's secrets, without their values")
    @GetMapping("/secrets")
    Page<Secrets.Listed> list(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return Paging.slice(secrets.list(caller, false), request);
    }

    @Doc(value = "Sets a secret, which is never shown again", takes = Secrets.NewSecret.class)
    @PutMapping("/secrets/{name}")
    Secrets.Listed put(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return secrets.put(caller, false, name, JsonBodies.as(Secrets.NewSecret.class, request));
    }

    @Doc(
            value = "Changes who may use a secret. To change its hosts, set it again with its value",
            takes = SharedWith.class)
    @PatchMapping("/secrets/{name}")
    Secrets.Listed share(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return secrets.share(
                caller, name, JsonBodies.as(SharedWith.class, request).sharedWith());
    }

    @Doc("Deletes a secret")
    @DeleteMapping("/secrets/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@AuthenticationPrincipal User caller, @PathVariable String name) {
        secrets.delete(caller, false, name);
    }

    @Doc("Your own secrets, without their values")
    @GetMapping("/me/secrets")
    Page<Secrets.Listed> listOwn(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return Paging.slice(secrets.list(caller, true), request);
    }

    @Doc(value = "Sets a secret that only your own runs can send", takes = Secrets.NewSecret.class)
    @PutMapping("/me/secrets/{name}")
    Secrets.Listed putOwn(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return secrets.put(caller, true, name, JsonBodies.as(Secrets.NewSecret.class, request));
    }

    @Doc("Deletes a secret of your own")
    @DeleteMapping("/me/secrets/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteOwn(@AuthenticationPrincipal User caller, @PathVariable String name) {
        secrets.delete(caller, true, name);
    }

    @Doc("How many secrets the current and the previous master key have sealed")
    @GetMapping("/master-key")
    MasterKeyRotation.Sealing sealing(@AuthenticationPrincipal User caller) {
        return rotation.sealing(caller);
    }

    @Doc("Seals every secret with the current master key")
    @PostMapping("/master-key/rotate")
    MasterKeyRotation.Sealing rotate(@AuthenticationPrincipal User caller) {
        return rotation.rotate(caller);
    }
}
