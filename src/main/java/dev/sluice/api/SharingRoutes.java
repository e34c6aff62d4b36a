package dev.sluice.api;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.api.openapi.Doc;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.Publisher;
import dev.sluice.catalog.Sharing;
import dev.sluice.value.Page;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Who has a flow or a class. */
@RestController
@RequestMapping("/api/v1")
class SharingRoutes {
    record ListedClass(String name, List<String> owners) {}

    static final String SCOPE = "scope: mine, shared (with one of your roles) or all";

    private final Catalog catalog;
    private final Drafts drafts;
    private final Publisher publisher;
    private final Users users;

    SharingRoutes(Catalog catalog, Drafts drafts, Publisher publisher, Users users) {
        this.catalog = catalog;
        this.drafts = drafts;
        this.publisher = publisher;
        this.users = users;
    }

    static Sharing.Scope scope(HttpServletRequest request) {
        return Sharing.Scope.of(requireNonNullElse(request.getParameter("scope"), "all"));
    }

    @Doc("A flow's owners, editors and viewers")
    @GetMapping("/flows/{flow}/sharing")
    Sharing ofFlow(@AuthenticationPrincipal User caller, @PathVariable String flow) {
        return Sharing.of(drafts.get(caller, flow), users);
    }

    @Doc(
            value = "Changes what is given of them at once, and publishes nothing else of the draft",
            takes = Sharing.class)
    @PatchMapping("/flows/{flow}/sharing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void shareFlow(@AuthenticationPrincipal User caller, @PathVariable String flow, HttpServletRequest request)
            throws IOException {
        publisher.shareFlow(caller, flow, JsonBodies.as(Sharing.class, request));
    }

    @Doc(value = "The classes that you may open", query = SCOPE)
    @GetMapping("/classes")
    Page<ListedClass> classes(@AuthenticationPrincipal User caller, HttpServletRequest request) {
        Sharing.Scope scope = scope(request);
        return Paging.slice(
                catalog.snapshot().schema().classes().stream()
                        .filter(dataClass -> scope.has(dataClass, caller))
                        .map(dataClass -> new ListedClass(dataClass.name(), Sharing.ownersOf(dataClass, users)))
                        .toList(),
                request);
    }

    @Doc("A class's owners, editors and viewers")
    @GetMapping("/classes/{name}/sharing")
    Sharing ofClass(@AuthenticationPrincipal User caller, @PathVariable String name) {
        return Sharing.of(catalog.snapshot().schema().openTo(caller, name), users);
    }

    @Doc(value = "Changes what is given of them", takes = Sharing.class)
    @PatchMapping("/classes/{name}/sharing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void shareClass(@AuthenticationPrincipal User caller, @PathVariable String name, HttpServletRequest request)
            throws IOException {
        publisher.shareClass(caller, name, JsonBodies.as(Sharing.class, request));
    }
}
