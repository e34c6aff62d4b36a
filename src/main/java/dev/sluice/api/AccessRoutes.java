package dev.sluice.api;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.Passwords;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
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

/** Users, with their keys and passwords. */
@RestController
@RequestMapping("/api/v1")
record AccessRoutes(Users users, ApiKeys keys, Passwords passwords) {
    record NewPassword(String password, @Nullable String current) {}

    @Doc("Whose key this is")
    @GetMapping("/me")
    User me(User caller) {
        return caller;
    }

    @Doc("Every user")
    @GetMapping("/users")
    Page<User> users(User caller, Paging paging) {
        return paging.slice(users.list(caller));
    }

    @Doc("Adds a user or a service account")
    @PostMapping("/users")
    @ResponseStatus(HttpStatus.CREATED)
    User addUser(User caller, @Body Users.NewUser user) {
        return users.create(caller, user);
    }

    @Doc("Changes what is given of a user")
    @PatchMapping("/users/{name}")
    User changeUser(User caller, @PathVariable String name, @Body Users.Update update) {
        return users.update(caller, name, update);
    }

    @Doc("Sets a password. Admins need no current one")
    @PutMapping("/users/{name}/password")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void setPassword(User caller, @PathVariable String name, @Body NewPassword given) {
        passwords.set(caller, name, given.password(), given.current());
    }

    @Doc("A user's API keys")
    @GetMapping("/users/{name}/keys")
    Page<ApiKeys.Listed> keys(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(keys.list(caller, name));
    }

    @Doc("Creates an API key, which is shown only this once. It never outlasts the key that asks for it")
    @PostMapping("/users/{name}/keys")
    @ResponseStatus(HttpStatus.CREATED)
    ApiKeys.Issued issueKey(
            User caller, @PathVariable String name, @Body ApiKeys.NewKey key, HttpServletRequest request) {
        return keys.issue(caller, name, key, keys.expiry(request.getHeader("Authorization")));
    }

    @Doc("Revokes an API key")
    @DeleteMapping("/users/{name}/keys/{key}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeKey(User caller, @PathVariable String name, @PathVariable UUID key) {
        keys.revoke(caller, name, key);
    }
}
