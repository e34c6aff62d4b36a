package dev.sluice.api;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.Passwords;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.UUID;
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
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Users, with their keys and passwords. */
@RestController
@RequestMapping("/api/v1")
class AccessRoutes {
    record NewPassword(String password, @Nullable String current) {}

    private final Users users;
    private final ApiKeys keys;
    private final Passwords passwords;

    AccessRoutes(Users users, ApiKeys keys, Passwords passwords) {
        this.users = users;
        this.keys = keys;
        this.passwords = passwords;
    }

    @Doc("Whose key this is")
    @GetMapping("/me")
    User me(@AuthenticationPrincipal User caller) {
        return caller;
    }

    @Doc("Every user")
    @GetMapping("/users")
    Page<User> users(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        return Paging.slice(users.list(caller), request);
    }

    @Doc(value = "Adds a user or a service account", takes = Users.NewUser.class)
    @PostMapping("/users")
    @ResponseStatus(HttpStatus.CREATED)
    User addUser(@AuthenticationPrincipal User caller, HttpServletRequest request) throws IOException {
        return users.create(caller, JsonBodies.as(Users.NewUser.class, request));
    }

    @Doc(value = "Changes what is given of a user", takes = Users.Update.class)
    @PatchMapping("/users/{name}")
    User changeUser(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return users.update(caller, name, JsonBodies.as(Users.Update.class, request));
    }

    @Doc(value = "Sets a password. Admins need no current one", takes = NewPassword.class)
    @PutMapping("/users/{name}/password")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void setPassword(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        NewPassword given = JsonBodies.as(NewPassword.class, request);
        passwords.set(caller, name, given.password(), given.current());
    }

    @Doc("A user's API keys")
    @GetMapping("/users/{name}/keys")
    Page<ApiKeys.Listed> keys(
            @AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request) {
        return Paging.slice(keys.list(caller, name), request);
    }

    @Doc(
            value = "Creates an API key, which is shown only this once. It never outlasts the key that asks for it",
            takes = ApiKeys.NewKey.class)
    @PostMapping("/users/{name}/keys")
    @ResponseStatus(HttpStatus.CREATED)
    ApiKeys.Issued issueKey(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        return keys.issue(
                caller,
                name,
                JsonBodies.as(ApiKeys.NewKey.class, request),
                keys.expiry(request.getHeader("Authorization")));
    }

    @Doc("Revokes an API key")
    @DeleteMapping("/users/{name}/keys/{key}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeKey(@AuthenticationPrincipal User caller, @PathVariable String name, @PathVariable UUID key) {
        keys.revoke(caller, name, key);
    }
}
