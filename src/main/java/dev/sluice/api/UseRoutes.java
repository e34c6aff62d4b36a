package dev.sluice.api;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.connect.OtherInstallations;
import dev.sluice.uses.Resource;
import dev.sluice.uses.Use;
import dev.sluice.uses.Uses;
import dev.sluice.value.Page;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** What depends on something, to be asked before that is deleted or deactivated. */
@RestController
@RequestMapping("/api/v1")
record UseRoutes(Uses uses, OtherInstallations installations) {
    @Doc("What uses a secret, also through a model or a server")
    @GetMapping("/secrets/{name}/uses")
    Page<Use> ofSecret(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.Secret(name, false)));
    }

    @Doc("The flows that you may open and that send a secret of your own")
    @GetMapping("/me/secrets/{name}/uses")
    Page<Use> ofOwnSecret(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.Secret(name, true)));
    }

    @Doc("What runs as a user, what they own, and their keys")
    @GetMapping("/users/{name}/uses")
    Page<Use> ofUser(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.Account(name)));
    }

    @Doc("What uses an MCP server, and who has an account there")
    @GetMapping("/mcp-servers/{name}/uses")
    Page<Use> ofServer(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.Server(name)));
    }

    @Doc("What uses a connection, and who has an account there")
    @GetMapping("/connections/{name}/uses")
    Page<Use> ofConnection(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.ApiConnection(name)));
    }

    @Doc("What reads one of the installation's values, also through a model")
    @GetMapping("/env/{name}/uses")
    Page<Use> ofValue(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.EnvValue(name)));
    }

    @Doc("The flows that use another installation's flows")
    @GetMapping("/installations/{name}/uses")
    Page<Use> ofInstallation(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(
                caller,
                new Resource.Installation(installations.get(caller, name).name())));
    }

    @Doc("What uses a model")
    @GetMapping("/models/{name}/uses")
    Page<Use> ofModel(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.ConnectedModel(name)));
    }

    @Doc("The classes on a connected database's tables, and what uses those")
    @GetMapping("/databases/{name}/uses")
    Page<Use> ofDatabase(User caller, @PathVariable String name, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.ConnectedDatabase(name)));
    }

    @Doc("What uses the search provider")
    @GetMapping("/search-provider/uses")
    Page<Use> ofSearchProvider(User caller, Paging paging) {
        return paging.slice(uses.of(caller, new Resource.SearchProvider()));
    }
}
